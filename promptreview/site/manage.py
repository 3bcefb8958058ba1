from django.core.management import execute_from_command_line


def execute(arguments: list[str]) -> int:
    execute_from_command_line(["promptreview manage", *arguments])
    return 0
