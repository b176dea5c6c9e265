# Shows what each pull request adds to Foxroom's rooms: in the job's summary, and in one comment that it keeps up to date.
#
# 1. Copy this file to .github/workflows/foxroom-review.yml on your default branch.
# 2. Set the repository variable FOXROOM_SOURCE to what pip should install, pinned to a commit that you have read:
#    git+https://HOST/OWNER/foxroom@COMMIT
#
# A pull request from a fork or from Dependabot has a token that cannot comment, so it gets the summary alone.
# To comment on forks' too, change the trigger to `pull_request_target`, which a public repository must allow in its
# Actions policy. This job must then never run the pull request's code: do not add a step that checks it out.
name: Foxroom review

on:
  pull_request:
    types: [opened, reopened, synchronize, edited] # `edited` is also a change of base

permissions:
  contents: read
  pull-requests: write

concurrency: # two runs at once could each add a comment
  group: foxroom-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    env:
      NUMBER: ${{ github.event.pull_request.number }}
      BASE: ${{ github.event.pull_request.base.ref }}
    steps:
      - name: Install Foxroom
        env:
          FOXROOM_SOURCE: ${{ vars.FOXROOM_SOURCE }}
        run: pipx install "${FOXROOM_SOURCE:?Set this repository variable to where Foxroom is installed from}"

      - name: Write the review
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git init --quiet --bare commits.git
          git -C commits.git config credential.helper '!gh auth git-credential'
          git -C commits.git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          git -C commits.git fetch --quiet --no-tags --filter=blob:none origin \
            "+refs/heads/$BASE:refs/review/base" "+refs/pull/$NUMBER/head:refs/review/head"
          foxroom -C commits.git review refs/review/base..refs/review/head > review.md
          cat review.md >> "$GITHUB_STEP_SUMMARY"

      - name: Post it, or update the earlier comment
        if: >-
          github.actor != 'dependabot[bot]' &&
          (github.event_name == 'pull_request_target' || github.event.pull_request.head.repo.full_name == github.repository)
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          gh api --paginate --slurp "$issues/$NUMBER/comments" > comments.json
          earlier=$(python3 -I - <<'PYTHON'
          import json
          mark = open("review.md", encoding="utf-8").readline().strip()
          for comment in (each for page in json.load(open("comments.json", encoding="utf-8")) for each in page):
              # Anyone can post the marker, so the author counts too.
              if (comment["user"] or {}).get("login") == "github-actions[bot]" and comment["body"].startswith(mark):
                  print(comment["id"])
                  break
          PYTHON
          )
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field body=@review.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@review.md
          fi

      - name: Check that timelines only gain valid lines
        env:
          GH_TOKEN: ${{ github.token }}
        run: foxroom -C commits.git review refs/review/base..refs/review/head --check
