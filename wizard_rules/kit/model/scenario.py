"""A request with its planned rounds, and its serialization as a case token."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wizard_rules.errors import WizardError
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.protocol import messages as m


class Scenario(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A request and its planned rounds. Case tokens store the fields in this order.

    A round with no plan of its hand size gets a default deal and bids of 0.
    """

    request: m.PlayGame | m.PlayRound | m.SingleQuestion
    plans: tuple[Plan, ...] = ()
    oracle_rules_text: str | None = None
    """The rule set for the oracle to apply, if it differs from the one the engine declared."""
    history: tuple[Scenario, ...] = ()
    """The requests to play first in a new process, if the fault needs the state that they leave."""

    @property
    def token(self) -> str:
        """The scenario encoded as a single command-line argument."""
        return urlsafe_b64encode(zlib.compress(msgspec.msgpack.encode(self), 9)).decode()

    @property
    def required_capabilities(self) -> list[str]:
        """The capabilities that an engine needs to execute this scenario."""
        required = [m.get_type_name(self.request)]
        if isinstance(self.request, m.PlayGame):
            required.append("kit_deals" if self.request.deals == "kit" else "own_deals")
            if any(probe.kind for plan in self.plans for probe in plan.probes):
                required.append("strays")
            if self.request.show:
                required.append("shows")
        return required + [name for entry in self.history for name in entry.required_capabilities]

    def replace_rules(self, rules_text: str) -> Scenario:
        """Return a copy with `rules_text` in each request that has this scenario's rule set."""
        history = tuple(
            entry.replace_rules(rules_text) if entry.request.rules == self.request.rules else entry
            for entry in self.history
        )
        return replace(self, request=replace(self.request, rules=rules_text), history=history)

    def remove_probes(self) -> Scenario:
        """Return a copy of this scenario whose plans have no probes."""
        return replace(self, plans=tuple(replace(plan, probes=()) for plan in self.plans))


def decode_case_token(token: str) -> Scenario:
    """Return the scenario encoded in `token`, or raise `WizardError` if `token` is corrupt."""
    try:
        return msgspec.msgpack.decode(zlib.decompress(urlsafe_b64decode(token)), type=Scenario)
    except ValueError, zlib.error, msgspec.DecodeError:
        raise WizardError("--case is damaged: copy the whole word from the finding.") from None
