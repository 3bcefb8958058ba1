# Copy into .gitlab-ci.yml, or include it. Set PROMPTREVIEW_URL and PROMPTREVIEW_TOKEN (masked)
# as CI variables, and the provider's key as a variable of the schedule only.
.promptreview:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install -r requirements.txt  # With promptreview and pytest-recording in it.

replay fixtures:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - pytest --block-network --junit-xml=report.xml || status=$?
    # --exit-zero-on-pending leaves the waiting to the status promptreview/approval.
    # Remove it unless the project has a GitLab integration.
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
