# Tests every change, on kind too. A version's tag then publishes it: docs/tasks/development.md has the settings.
name: Test and release

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  HELM_VERSION: v4.2.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-slow, test-servers, test-cluster] # The last makes a kind cluster, and removes it.
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Some tests run the last release beside this code.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: azure/setup-helm@v4
        with:
          version: ${{ env.HELM_VERSION }}
      - uses: helm/kind-action@v1
        if: matrix.target == 'test-cluster'
        with:
          install_only: true
      - name: Install the programs that tests use
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends bubblewrap stockfish postgresql prometheus lua5.1 \
            ffmpeg nginx-light libnginx-mod-rtmp
          sudo apparmor_parser --replace operator/arena_operator/local/bwrap.apparmor
          "$CONDA/bin/conda" create -y -q -p "$RUNNER_TEMP/tools" --override-channels -c conda-forge actionlint seaweedfs 'llama.cpp=*=cpu*'
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
      - run: make ${{ matrix.target }} PYTHON=python

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
      id-token: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: azure/setup-helm@v4
        with:
          version: ${{ env.HELM_VERSION }}

      - name: Build the wheel and the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          echo "VERSION=$version" >>"$GITHUB_ENV"
          grep -qxF "version = \"$version\"" pyproject.toml ||
            { echo "::error::The tag is not the version in pyproject.toml."; exit 1; }
          pip wheel --no-deps --wheel-dir dist .
          charts/package "${REGISTRY:?Set the repository variable REGISTRY.}" "$RUNNER_TEMP/chart"

      - name: Log in to the registry
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"

      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Publish the images
        run: |
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$REGISTRY/arena-operator:$VERSION" --push .
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$REGISTRY/arena-operator-broadcast:$VERSION" --push \
            --build-arg IMAGE="$REGISTRY/arena-operator:$VERSION" --file arenactl/broadcast/Dockerfile .

      - name: Publish the chart
        run: helm push "$RUNNER_TEMP/chart/arena-operator-$VERSION.tgz" "oci://$REGISTRY/charts"

      - name: Publish the wheel and the chart in a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.whl "$RUNNER_TEMP"/chart/*.tgz

      - uses: pypa/gh-action-pypi-publish@release/v1
        if: vars.PUBLISH_TO_PYPI == 'true'
