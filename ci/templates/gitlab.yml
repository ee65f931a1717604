# Include from .gitlab-ci.yml. It expects simctl's source in tools/simctl (a submodule, say), and a
# simctl.json that names your game's module and lists what to verify.
variables:
  GIT_SUBMODULE_STRATEGY: recursive

determinism:
  image: debian:12
  script:
    - tools/simctl/ci/setup.sh build
    - make -C tools/simctl -j"$(nproc)"
    - make
    - tools/simctl/build/simctl verify --check --junit simctl.xml --html simctl.html
  artifacts:
    when: always
    paths: [simctl.html]
    reports:
      junit: simctl.xml
