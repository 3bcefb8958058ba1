# Copy into .gitlab-ci.yml, or include it.
# Set PROMPTREVIEW_URL and PROMPTREVIEW_TOKEN (masked) as CI variables. Untick "Protect variable"
# for both, or a merge request's pipeline does not get them.
# Turn on "Pipelines must succeed" under Settings > Merge requests > Merge checks.

# One pipeline for a merge request, with all of your jobs in it. Without this, jobs that have no
# rules run in a second pipeline, which does not gate the merge. If you have a workflow of your
# own, keep that, and make sure that it does the same.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED == "true"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

.promptreview:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install -r requirements.txt
    # Always by its URL: the name alone is a stranger's package.
    - pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"

replay fixtures:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    # A branch's pipeline too: it can be the newest one of a merge request.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH
  script:
    - (pytest --block-network) || status=$?
    # --exit-zero-on-pending leaves the waiting to the required status promptreview/approval.
    # That needs this repository under Settings > Integrations on the dashboard.
    - promptreview upload --exit-zero-on-pending
    - exit ${status:-0}

# Set the provider's key as a variable of the schedule only.
rerecord cassettes:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - promptreview rerecord --exit-zero-on-pending -- pytest -m vcr --record-mode=rewrite
