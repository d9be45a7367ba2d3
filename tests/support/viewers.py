"""Runs a viewer's script under Node.js, with no page."""

import json
import re
import subprocess

from tests.support.outside import program

HARNESS = """
const addEventListener = () => {}, anElement = () => ({ addEventListener, setAttribute() {} });
const document = { getElementById: anElement, querySelector: anElement };
%s
const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(%s));
"""


def evaluated(game, expression, given):
    [script] = re.findall("<script>(.*)</script>", game.viewer.read_text("utf-8"), re.DOTALL)
    command = [program("node"), "-e", HARNESS % (script, expression)]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
