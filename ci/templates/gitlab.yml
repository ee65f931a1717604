# Include from .gitlab-ci.yml. It expects simctl's source in tools/simctl (a submodule, say), and a
# simctl.json that names your game and lists what to verify.
determinism:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - tools/simctl/ci/setup.sh build
    - make -C tools/simctl -j"$(nproc)" install
    # Install what your game needs first, such as g++, or libluajit-5.1-2 for one in Lua.
    - make
    - simctl verify --check --junit simctl.xml --html simctl.html
  artifacts:
    when: always
    paths: [simctl.html]
    reports:
      junit: simctl.xml
