# Copy to .github/workflows/determinism.yml. It expects simctl's source in tools/simctl (a submodule,
# say), and a simctl.json that names your game and lists what to verify.
name: determinism
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          lfs: true
      - name: Install simctl
        run: |
          tools/simctl/ci/setup.sh build
          make -C tools/simctl -j"$(nproc)"
          sudo make -C tools/simctl install
      # Install what your game needs first, such as libluajit-5.1-2 for one in Lua.
      - name: Build the game
        run: make
      - name: Verify
        run: simctl verify --check --junit simctl.xml --html simctl.html
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: simctl
          path: |
            simctl.xml
            simctl.html
