# Copy to .github/workflows/warpcheck.yml, and set the repository variables WARPCHECK_REPOSITORY (where you get
# warpcheck, as owner/name), WARPCHECK_REF (a commit) and CUDA_IMAGE (with git, nvcc, and clang-22 in apt).
name: warpcheck
on: [push, pull_request]
permissions:
  actions: read # upload-sarif needs this in a private repository
  contents: read
  security-events: write
jobs:
  warpcheck:
    runs-on: ubuntu-latest
    container: ${{ vars.CUDA_IMAGE }}
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: recursive
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.WARPCHECK_REPOSITORY }}
          ref: ${{ vars.WARPCHECK_REF }}
          path: .warpcheck
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/warpcheck
          key: warpcheck-${{ vars.WARPCHECK_REF }}-${{ github.sha }}
          restore-keys: warpcheck-${{ vars.WARPCHECK_REF }}-
      - name: Build warpcheck
        run: .warpcheck/scripts/setup.sh warpcheck
      - name: Configure the project
        run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_ARCHITECTURES=80
      - name: Analyse
        run: .warpcheck/build/bin/warpcheck -p build --omit-suppressed --format github --also sarif:warpcheck.sarif
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('warpcheck.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: warpcheck.sarif
          category: warpcheck
