"""Generate the JSON Schemas from the types that parse each format.

The types define the structure of a format. This module adds the constraints and the leniencies of
the format's parser. `python -m docs.builder.schemas` writes the schemas to `spec/schemas/`.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any, get_args

import msgspec

from wizard_rules.clauses.directories import locate_data_directory
from wizard_rules.kit.commands.vectors import VECTORS_FORMAT, VectorIndex
from wizard_rules.kit.config.settings import SETTINGS_FORMAT, SettingsFile
from wizard_rules.kit.model.report import REPORT_FORMAT, Report
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import CAPABILITIES
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.options import OPTIONS
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS
from wizard_rules.variants.bases import BASE_VARIANTS

Schema = dict[str, Any]


def _build_case_insensitive_pattern(text: str) -> str:
    """Return a pattern that matches `text` in any case, since JSON Schema has no regex flags."""
    return "".join(
        f"[{character}{character.upper()}]" if character.isalpha() else character
        for character in text
    )


def _build_alternation_pattern(alternatives: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(_build_case_insensitive_pattern, alternatives))})"


def _build_rule_set_schema() -> Schema:
    """Return the schema of a rule set string: a base followed by options of that base.

    The schema does not check whether two options contradict each other.
    """

    def build_base_pattern(base: str) -> str:
        options = (option for option in OPTIONS if base in option.bases)
        options_pattern = "|".join(
            f"{_build_case_insensitive_pattern(option.name)} *= *"
            f"{_build_alternation_pattern(option.values)} *"
            for option in options
        )
        return f"{_build_case_insensitive_pattern(base)} *(?:, *(?:{options_pattern})?)*"

    return {
        "type": "string",
        "pattern": f"^ *(?:{'|'.join(map(build_base_pattern, BASE_VARIANTS))})$",
    }


_RULE_SET_REFERENCE = {"$ref": "#/$defs/RuleSet"}
_NON_BLANK_STRING = {"type": "string", "pattern": r"\S"}


def _build_required_schema(*field_names: str) -> Schema:
    return {"properties": dict.fromkeys(field_names, True), "required": list(field_names)}


def _build_format_version_schema(latest_version: int) -> Schema:
    return {"const": 1} if latest_version == 1 else {"enum": [*range(1, latest_version + 1)]}


def _allow_unknown_types(schema: Schema, known_types: Iterable[type[m.Message]]) -> Schema:
    type_name_schema = {"type": "string", "not": {"enum": list(map(m.get_type_name, known_types))}}
    unknown_message_schema = {
        "description": "A statement that this release does not know, and passes over.",
        "type": "object",
        "properties": {"type": type_name_schema},
        "required": ["type"],
    }
    schema["anyOf"].append(unknown_message_schema)
    return unknown_message_schema


def _extend_engine_message_schema(schema: Schema) -> None:
    schema["$defs"]["RuleSet"] = _build_rule_set_schema()
    hello_properties = schema["$defs"]["Hello"]["properties"]
    hello_properties["protocol"] = {"const": m.PROTOCOL_VERSION}
    hello_properties["rules"] |= {"items": _RULE_SET_REFERENCE, "minItems": 1}
    hello_properties["players"]["contains"] = {"enum": list(PLAYER_COUNTS)}
    hello_properties["can"]["items"] = {"enum": list(CAPABILITIES)}
    _allow_unknown_types(schema, get_args(m.EngineMessage))


def _extend_request_definitions(schema: Schema) -> None:
    definitions = schema["$defs"]
    definitions["RuleSet"] = _build_rule_set_schema()
    for message_type in get_args(m.RecordMessage):
        if issubclass(message_type, m.Request):
            definition = definitions[message_type.__name__]
            properties = definition["properties"]
            properties |= {"protocol": {"const": m.PROTOCOL_VERSION}, "rules": _RULE_SET_REFERENCE}
            definition["required"].append("protocol")
            if "players" in properties:
                is_sheet = message_type is m.ScoreSheet
                properties["players"] = {
                    "enum": list(SHEET_PLAYER_COUNTS if is_sheet else PLAYER_COUNTS)
                }
            if "cards" in properties:
                properties["cards"] |= {
                    "minItems": min(PLAYER_COUNTS),
                    "maxItems": max(PLAYER_COUNTS),
                }
    definitions["LegalCards"]["properties"]["hand"]["minItems"] = 1
    definitions["PlayRound"]["anyOf"] = [
        {
            "properties": {
                "players": {"const": player_count},
                "size": _build_integer_range_schema(1, calculate_max_hand_size(player_count)),
            }
        }
        for player_count in PLAYER_COUNTS
    ]


def _build_integer_range_schema(minimum: int, maximum: int) -> Schema:
    return {"type": "integer", "minimum": minimum, "maximum": maximum}


def _extend_record_schema(schema: Schema) -> None:
    _extend_request_definitions(schema)
    reserved_types = [
        message_type
        for message_type in get_args(m.RecordMessage)
        if message_type not in m.SHARED_TYPES
    ]
    unknown_message_schema = _allow_unknown_types(schema, reserved_types)
    # A message with `protocol` or `value` is a request or a question, which cannot be ignored.
    unknown_message_schema["anyOf"] = [
        {"properties": {"protocol": False, "value": False}},
        {"properties": {"type": {"const": m.get_type_name(m.Hello)}}},
    ]


def _extend_vector_schema(schema: Schema) -> None:
    _extend_request_definitions(schema)
    for message_type in get_args(m.RecordMessage):
        required_fields = schema["$defs"][message_type.__name__]["required"]
        required_fields += ["id", "clauses"] * issubclass(message_type, m.Request)
        required_fields += {"value"}.intersection(message_type.__struct_fields__).difference(
            required_fields
        )


def _extend_vector_index_schema(schema: Schema) -> None:
    schema["$defs"]["VectorIndex"]["properties"]["format"] = _build_format_version_schema(
        VECTORS_FORMAT
    )


def _extend_report_schema(schema: Schema) -> None:
    schema["$defs"]["Report"]["properties"]["format"] = _build_format_version_schema(REPORT_FORMAT)


def _extend_settings_schema(schema: Schema) -> None:
    definitions = schema["$defs"]
    settings_schema = definitions["SettingsFile"]
    properties = settings_schema["properties"]
    definitions["RuleSet"] = _build_rule_set_schema()
    settings_schema["not"] = _build_required_schema("engine", "command")
    properties["format"] = _build_format_version_schema(SETTINGS_FORMAT)
    properties["rules"] = {
        "anyOf": [properties["rules"] | {"items": _RULE_SET_REFERENCE}, _RULE_SET_REFERENCE]
    }
    effort_schema = {
        "type": "string",
        "pattern": f"^{_build_alternation_pattern(properties['effort']['enum'])}$",
    }
    properties["effort"] = {"anyOf": [properties["effort"], effort_schema]}
    known_failure_properties = definitions["KnownFailure"]["properties"]
    known_failure_properties["reason"] = _NON_BLANK_STRING
    known_failure_properties["only"] = {
        "anyOf": [_NON_BLANK_STRING, {"type": "array", "items": _NON_BLANK_STRING, "minItems": 1}]
    }
    known_failure_reference = {"$ref": "#/$defs/KnownFailure"}
    for key, entry_schemas in (
        ("known-failures", [_NON_BLANK_STRING, known_failure_reference]),
        ("known-gaps", [_NON_BLANK_STRING]),
    ):
        # TOML parses an unquoted clause id as a nested table.
        nested_table_schema = {
            "$ref": f"#/$defs/SettingsFile/properties/{key}",
            "type": "object",
            "properties": dict.fromkeys(known_failure_properties, False),
        }
        properties[key]["additionalProperties"] = {"anyOf": [*entry_schemas, nested_table_schema]}
    settings_schema["patternProperties"] = {
        f"^(?!{key}$){_build_case_insensitive_pattern(key).replace('-', '[-_]')}$": {
            "$ref": f"#/$defs/SettingsFile/properties/{key}"
        }
        for key in properties
    }


_SCHEMA_SPECS_BY_FORMAT: dict[str, tuple[str, Any, Callable[[Schema], None] | None]] = {
    "kit-message": ("A line that the kit sends", m.KitMessage, None),
    "engine-message": (
        "A line that an engine sends",
        m.EngineMessage,
        _extend_engine_message_schema,
    ),
    "record": ("A line of a record", m.RecordMessage, _extend_record_schema),
    "vector": ("A line of a file of vectors", m.RecordMessage, _extend_vector_schema),
    "vector-index": ("The index of the vectors", VectorIndex, _extend_vector_index_schema),
    "report": ("The report of check or replay", Report, _extend_report_schema),
    "settings": ("wizard-rules.toml", SettingsFile, _extend_settings_schema),
}


def _remove_discriminators(value: Any) -> Any:
    """Return `value` without OpenAPI's `discriminator`, which JSON Schema does not have."""
    if isinstance(value, dict):
        return {
            key: _remove_discriminators(item)
            for key, item in value.items()
            if key != "discriminator"
        }
    return list(map(_remove_discriminators, value)) if isinstance(value, list) else value


def _build_schema(format_name: str) -> Schema:
    title, root_type, extend_schema = _SCHEMA_SPECS_BY_FORMAT[format_name]
    schema: Schema = _remove_discriminators(msgspec.json.schema(root_type))
    if format_name != "settings":  # unknown fields are ignored everywhere else
        for definition in schema["$defs"].values():
            definition.pop("additionalProperties", None)
    if extend_schema:
        extend_schema(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title} | schema


def generate_schemas() -> dict[str, str]:
    """Return the JSON text of every schema, keyed by file name."""
    return {
        f"{format_name}.json": json.dumps(_build_schema(format_name), indent=1) + "\n"
        for format_name in _SCHEMA_SPECS_BY_FORMAT
    }


if __name__ == "__main__":
    for file_name, schema_json in generate_schemas().items():
        (locate_data_directory("spec") / "schemas" / file_name).write_text(schema_json, "utf-8")
