# `make docs` builds the manual. Its pages are also read on GitHub, so they use no syntax that only MkDocs knows.
site_name: arena-operator
use_directory_urls: false # So that the built pages also open from a folder.

theme:
  name: readthedocs
  highlightjs: false # It would be loaded from another host.
extra_css: [tables.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here: index.md
  - glossary.md
  - Concepts:
      - concepts/overview.md
      - concepts/games.md
      - concepts/runtimes.md
      - concepts/queue.md
      - concepts/cache.md
      - concepts/reliability.md
      - concepts/confinement.md
      - concepts/access.md
      - concepts/models.md
      - concepts/competitions.md
      - concepts/credits.md
      - concepts/architecture.md
  - Tasks:
      - tasks/install.md
      - Operate the platform:
          - tasks/kubernetes.md
          - tasks/helm.md
          - tasks/other-installers.md
          - tasks/grant-access.md
          - tasks/monitoring.md
          - tasks/troubleshooting.md
          - tasks/scaling.md
          - tasks/restoring.md
          - tasks/gateway.md
          - tasks/starcraft.md
          - tasks/moving.md
      - Write bots:
          - tasks/first-bot.md
          - tasks/bring-a-bot.md
          - tasks/compare.md
          - tasks/tournament.md
          - tasks/llm-agent.md
          - tasks/training.md
      - Host an arena:
          - tasks/run-an-arena.md
          - tasks/hosting.md
          - tasks/accounts.md
          - tasks/competitions.md
          - tasks/watching.md
          - tasks/video.md
          - tasks/payments.md
      - tasks/playing.md
      - tasks/kaggle.md
      - tasks/make-a-game.md
      - tasks/development.md
  - Reference:
      - Commands:
          - All commands: reference/commands.md
          - reference/operator-commands.md
          - reference/bots.md
          - reference/compare.md
          - reference/uploading.md
          - reference/server.md
      - The platform:
          - reference/resources.md
          - reference/helm-values.md
          - reference/pods.md
          - reference/networking.md
          - reference/monitoring.md
          - reference/cache.md
          - reference/performance.md
      - Bots and games:
          - reference/bot-environment.md
          - reference/confinement.md
          - reference/verdicts.md
          - reference/models.md
          - reference/training.md
          - reference/chess.md
          - reference/starcraft.md
          - reference/games.md
          - reference/kaggle-games.md
          - reference/openspiel-games.md
          - reference/pettingzoo-games.md
          - reference/textarena-games.md
      - Arenas:
          - reference/website.md
          - reference/seats.md
          - reference/arena-api.md
          - reference/aiarena.md
      - reference/compatibility.md
