"""Compares the default check of a score keeper with that of an engine, on the templates."""

from tests.bench.timing import measure_command, measure_median_seconds


def time_template_check(directory, kind, run_count):
    measure_command(["wizard-rules", "init", kind, kind], directory)
    return measure_median_seconds(["wizard-rules", "check"], directory / kind, run_count)


def generate_rows(directory):
    for language, label in (("python", "Python"), ("javascript", "JavaScript")):
        engine_seconds = time_template_check(directory, language, 1)
        seconds = time_template_check(directory, f"{language}-score-keeper", 3)
        yield (
            f"`check` of the {label} score keeper template",
            f"{seconds:.1f} s, {seconds / engine_seconds:.2f} of an engine, {engine_seconds:.1f} s",
            "0.25",
        )
