# Copy into .gitlab-ci.yml, or include it. Set PROMPTREVIEW_URL and PROMPTREVIEW_TOKEN (masked)
# as CI variables, and the provider's key as a variable of the schedule only.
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
    - pip install -r requirements.txt  # Your project's, with pytest-recording in it.
    # Always by its git URL, never by its name alone: see docs/start.md.
    - pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"

replay fixtures:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    # A branch's pipeline too: it can be the newest one of a merge request.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH
  script:
    - pytest --block-network --junit-xml=report.xml || status=$?
    # --exit-zero-on-pending passes once the pending status promptreview/approval is in this
    # pipeline. That needs a GitLab integration in the project's settings.
    - promptreview upload --junit report.xml --junit-out review.xml --exit-zero-on-pending
    - exit ${status:-0}
  artifacts:
    when: always
    reports:
      junit: [report.xml, review.xml]

rerecord cassettes:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - promptreview rerecord --exit-zero-on-pending -- pytest -m vcr --record-mode=rewrite
