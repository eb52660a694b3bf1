"""Prints table.tsv from the installed Python package genai-prices. Usage: python update.py > table.tsv"""

from datetime import date
from decimal import Decimal
from importlib.metadata import version

from genai_prices import types
from genai_prices.data import providers

PROVIDERS = {"anthropic": "anthropic", "openai": "openai", "google": "gemini", "openrouter": "openrouter",
             "groq": "groq", "mistral": "mistral", "deepseek": "deepseek"}
COLUMNS = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok"]


def names(match: types.MatchLogic) -> list[str]:
    if isinstance(match, types.ClauseOr):
        return [name for clause in match.or_ for name in names(clause)]
    return [match.equals] if isinstance(match, types.ClauseEquals) else []


def rates(model: types.ModelInfo) -> list[types.ModelPrice]:
    """Those that hold today or later. The highest counts, so that a budget errs on the safe side."""
    if not isinstance(model.prices, list):
        return [model.prices]
    begun = [i for i, rate in enumerate(model.prices)
             if isinstance(rate.constraint, types.StartDateConstraint) and rate.constraint.start_date <= date.today()]
    return [rate.prices for rate in model.prices[max(begun, default=0):]]


def amount(price: Decimal | types.TieredPrices | None, long: bool) -> Decimal:
    if not isinstance(price, types.TieredPrices):
        return price or Decimal(0)
    return max(tier.price for tier in price.tiers) if long else price.base


def row(model: types.ModelInfo, long: bool) -> list[Decimal]:
    return [max(amount(getattr(rate, column, None), long) for rate in rates(model)) for column in COLUMNS]


rows: dict[str, list[Decimal]] = {}
for provider in (provider for provider in providers if provider.id in PROVIDERS):
    for model in provider.models:
        usual = row(model, long=False)
        if not usual[0] or not usual[1]:
            continue
        inputs = [rate.input_mtok for rate in rates(model)]
        dearer_from = [tier.start for price in inputs if isinstance(price, types.TieredPrices) for tier in price.tiers]
        context = min([size for size in [model.context_window, *dearer_from] if size], default=0)
        for name in [model.id, *names(model.match)]:
            key = f"{PROVIDERS[provider.id]}/{name}".lower()
            rows[key] = [Decimal(context), *usual]
            if dearer_from:
                rows[key + "#long"] = [Decimal(0), *row(model, long=True)]

print(f"# Pydantic's genai-prices {version('genai-prices')}, as of {date.today()}")
print("# Made by update.py; see NOTICE. Model, context, then dollars for a million tokens: input, output, cache read, cache write."
      " MODEL#long is for a prompt over that context.")
for key in sorted(rows):
    print(key, *(format(number.normalize(), "f") for number in rows[key]), sep="\t")
