# For rattler-build. `tools/dist/build conda` runs it, with the version from meson.build.
package:
  name: ucshim
  version: ${{ env.get("UCSHIM_RELEASE") }}

source:
  path: ../../..

build:
  script:
    - meson setup build-conda --prefix "$PREFIX" --libdir lib --buildtype release -Dverbs=enabled
    - ninja -C build-conda -j "$CPU_COUNT" install

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - meson
    - ninja
    - pkg-config
  host:
    - cli11
    - cpp-expected
    - fmt
    - libboost-headers
    - libnl
    - nlohmann_json
    - rdma-core
    - xxhash
  ignore_run_exports:
    # Compiled in from their headers.
    from_package: [fmt, xxhash]

tests:
  - script: ucshim --version

about:
  summary: Faster UCX transports for unchanged MPI programs
  license: BSD-3-Clause
  license_file: LICENSE
