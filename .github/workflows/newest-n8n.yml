# Untried: it was written without a Docker engine, and has not yet run.
name: Newest n8n

on:
  schedule:
    - cron: '17 4 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  short:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        tag: [latest, next]
    steps:
      - uses: actions/checkout@v4
      # Inside the image, since n8n's native modules are built for its Node and its C library.
      - name: Run the short suite, and random workflows on the image's n8n-core
        env:
          TAG: ${{ matrix.tag }}
        run: |
          export SEED=$RANDOM
          echo "SEED=$SEED"
          docker run --rm --user root --volume "$PWD:/checkout" --workdir /checkout \
            --env SEED --env NODE_ENV=test --env N8N_FOLDER=/usr/local/lib/node_modules/n8n \
            --entrypoint sh "n8nio/n8n:$TAG" -ec '
              n8n --version
              npm ci --ignore-scripts --no-audit --no-fund
              npm run test:short
              npx jest quick/journal quick/sideBySide'
