"""Times a quick check of each socket template, beside the same rules called in process."""

from statistics import median

from tests.bench.timing import measure_command
from tests.sockets.projects import Project

RUN_COUNT = 3
QUICK_CHECK = ["wizard-rules", "check", "--effort", "quick"]


def generate_rows(directory):
    for language, label in (("javascript", "JavaScript"), ("python", "Python")):
        baseline_directory = directory / f"{language}-server"
        measure_command(
            ["wizard-rules", "init", f"{language}-server", baseline_directory], directory
        )
        socket_directory = Project.from_template(language, directory / language).directory
        # The two take turns, so that a change in the machine's load affects both.
        samples = [
            [
                measure_command(QUICK_CHECK, path)[0]
                for path in (socket_directory, baseline_directory)
            ]
            for _ in range(RUN_COUNT)
        ]
        socket_seconds, baseline_seconds = map(median, zip(*samples, strict=True))
        yield (
            f"A quick check over sockets, {label}",
            f"{socket_seconds:.1f} s, {socket_seconds / baseline_seconds:.1f} times "
            f"the {baseline_seconds:.1f} s in process",
            "5 times",
        )
