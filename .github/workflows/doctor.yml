# The tests never leave loopback, so this is what notices that a publisher has changed its service.
name: Live sources

on:
  schedule:
    - cron: "17 16 * * 2"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - run: uv run cambist doctor
        env:
          # All are optional: a secret that is missing arrives empty, and so counts as unset.
          COINGECKO_API_KEY: ${{ secrets.COINGECKO_API_KEY }}
          CMC_PRO_API_KEY: ${{ secrets.CMC_PRO_API_KEY }}
          EXCHANGERATE_HOST_ACCESS_KEY: ${{ secrets.EXCHANGERATE_HOST_ACCESS_KEY }}
