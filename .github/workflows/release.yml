# docs/install.md says how to release, and what a release holds.
name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The new version, as v1.2.3 or v1.2.3-rc.1
        type: string
        required: true

concurrency: release
permissions: {}

jobs:
  check:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 120 # the arm64 image is compiled under emulation
    permissions:
      contents: write # the tag and the release
      packages: write # the image
      id-token: write # signs the provenance
      attestations: write # stores it
    env:
      VERSION: ${{ inputs.version }}
      IMAGE: ${{ vars.RELEASE_IMAGE }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Check the request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          : "${IMAGE:?set the repository variable RELEASE_IMAGE, as docs/install.md says}"
          gh auth setup-git
          .ci/tag-release --check "$VERSION"
          # Releases are not each other's ancestors, so GoReleaser would not find where the changelog starts.
          echo "GORELEASER_PREVIOUS_TAG=$(git for-each-ref --count=1 --sort=-creatordate --format='%(refname:short)' 'refs/tags/v*')" >>"$GITHUB_ENV"

      - uses: docker/setup-qemu-action@ce360397dd3f832beb865e1373c09c0e9f86d70a # v4.0.0
        with:
          cache-image: false
      - uses: docker/setup-buildx-action@4d04d5d9486b7bd6fa91e7baf45bbb4f8b9deedd # v4.0.0
        with:
          cache-binary: false
      - id: image
        name: Push the image, with its provenance and SBOM
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx build --push --tag "$IMAGE:$VERSION" --platform linux/amd64,linux/arm64 \
            --build-arg VERSION --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --provenance=mode=max --sbom=true --metadata-file "$RUNNER_TEMP/image.json" .
          echo "digest=$(jq --raw-output '."containerimage.digest"' "$RUNNER_TEMP/image.json")" >>"$GITHUB_OUTPUT"
      - uses: actions/attest@59d89421af93a897026c735860bf21b6eb4f7b26 # v4.1.0
        with:
          subject-name: ${{ env.IMAGE }}
          subject-digest: ${{ steps.image.outputs.digest }}

      - name: Tag a commit whose action.yml names the image
        env:
          GH_TOKEN: ${{ github.token }}
          DIGEST: ${{ steps.image.outputs.digest }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          .ci/tag-release "$VERSION" "$IMAGE@$DIGEST"

      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: goreleaser/goreleaser-action@ec59f474b9834571250b370d4735c50f8e2d1e29 # v7.0.0
        with:
          version: v2.11.2 # as in .ci/env.sh
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GORELEASER_CURRENT_TAG: ${{ inputs.version }}
      - uses: actions/attest@59d89421af93a897026c735860bf21b6eb4f7b26 # v4.1.0
        with:
          subject-checksums: .dist/checksums.txt
