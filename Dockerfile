# One image for the operator, the cache, our arena, the proxy, the built-in games and their Python bots.
# The base needs Python 3.11 or later with venv, and libstdc++ if C++ bots are to run in it.
ARG BASE=python:3.13-slim
# Docker's legacy builder runs every stage, wanted or not, so it gets the game only when that is named. It is the one
# builder that does not name its platform: Buildah fills in a declared argument, and BuildKit an undeclared one.
ARG BUILDPLATFORM
ARG SKIPS_STAGES=${BUILDPLATFORM}${BUILDARCH}
ARG STARCRAFT_BASE=${SKIPS_STAGES:+aiarena/arenaclient-sc2-base:4.10-bookworm}
ARG STAGE_WITH_GAME=${STARCRAFT_BASE:+starcraft-with-python}
ARG STARCRAFT_STAGE=${STAGE_WITH_GAME:-scratch}

# The game image of StarCraft II, built only with `--target starcraft`. The ladder's has no Python.
FROM ${STARCRAFT_BASE:-${BASE}} AS starcraft-with-python
ARG STARCRAFT_BASE
# Pods do not run as root. Only what is closed to others is opened, since each change copies a file.
RUN [ -z "$STARCRAFT_BASE" ] || { \
    apt-get update && apt-get install --yes --no-install-recommends python3 && rm -rf /var/lib/apt/lists/* \
 && find /root ! -type l \( ! -perm -o=r -o -perm -u=x ! -perm -o=x \) -exec chmod a+rX {} + ; }
WORKDIR /opt/arena
COPY arena_games/__init__.py arena_games/
COPY arena_games/starcraft arena_games/starcraft
USER 65532:65532
RUN if [ -n "$STARCRAFT_BASE" ]; then test -x "$(ls -d /root/StarCraftII/Versions/Base*/SC2_x64 | tail -n 1)"; \
    else echo "Leaving out StarCraft II. For --target starcraft, set DOCKER_BUILDKIT=1 or --build-arg STARCRAFT_BASE."; fi

# With no game this stage is empty, which the legacy builder refuses as a target.
# The default is for Buildah, which looks for the stages that it needs before it reads the arguments.
FROM ${STARCRAFT_STAGE:-starcraft-with-python} AS starcraft

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_CERT=/etc/ssl/certs/ca-certificates.crt
WORKDIR /source
# Dependencies first, so that a change to the source does not fetch them again.
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/arena \
 && python3 -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
print(*project['dependencies'], *(each for extra in ('postgres', 'payments') for each in project['optional-dependencies'][extra]), sep='\n')" > requirements.txt \
 && /opt/arena/bin/pip install --compile --requirement requirements.txt --constraint constraints.txt
# Packages for bots that are to run in this image, such as burnysc2.
ARG BOT_PACKAGES=
RUN [ -z "$BOT_PACKAGES" ] || /opt/arena/bin/pip install --compile --constraint constraints.txt $BOT_PACKAGES
COPY . .
RUN /opt/arena/bin/pip install --compile --no-deps .

FROM ${BASE} AS arena-operator
# bubblewrap is for `arenactl run` in a container that may make namespaces. A match's pod does not use it.
# tcc is for a bot in C that comes as source, as the starter does.
RUN ! command -v apt-get >/dev/null \
 || { apt-get update && apt-get install --yes --no-install-recommends bubblewrap tcc libc6-dev \
 && rm -rf /var/lib/apt/lists/*; }
# The root is read-only in a pod, so whatever is not compiled now is compiled again at every start.
RUN python3 -c "import compileall, re, sysconfig; \
compileall.compile_dir(sysconfig.get_path('stdlib'), rx=re.compile('/(test|tests|site-packages)/'), quiet=2)"
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH LANG=C.UTF-8
USER 65532:65532
ENTRYPOINT ["arenactl"]
