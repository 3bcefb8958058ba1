from fixtures_app.background.jobs import JOBS


def do_background_work():
    """All that is due, in this thread and so inside the test's transaction."""
    for job in JOBS:
        for task in job.due():
            while job.step(task.target_id):
                pass
