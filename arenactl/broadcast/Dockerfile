# Our image with what `arenactl broadcast` needs. Build it from the repository's top folder.
ARG IMAGE=arena-operator:local
FROM ${IMAGE}
USER 0
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_CERT=/etc/ssl/certs/ca-certificates.crt
COPY constraints.txt /opt/arena/
RUN apt-get update && apt-get install --yes --no-install-recommends chromium ffmpeg fonts-dejavu-core \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --compile --constraint /opt/arena/constraints.txt playwright
USER 65532:65532
