name: Release

on:
  push:
    tags: ["v*"]
  # Builds and checks everything, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2_17" }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_17" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --release --compatibility pypi --out dist
      - name: Install the wheel, and have it check itself
        if: ${{ !endsWith(matrix.target, 'musl') }}
        shell: bash
        run: pipx run --spec "./$(echo dist/*.whl)" wheelgate check --strict --format github dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Install the sdist
        run: pipx run --spec "./$(echo dist/*.tar.gz)" wheelgate --version
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist

  gate:
    needs: [wheels, sdist]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - id: wheel
        run: echo "path=$(echo dist/*manylinux*x86_64.whl)" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          package: ${{ steps.wheel.outputs.path }}
          command: release
          args: --no-smoke ${{ github.ref_type == 'tag' && format('--tag={0}', github.ref_name) || '' }}

  publish:
    if: github.event_name == 'push'
    needs: gate
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      # For trusted publishing.
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
