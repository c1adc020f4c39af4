"""Teams of agents that look figures up and calculate with them. Each has its own shape, wording and tool output."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workflow:
    """A stage is `agent: figure figure` for a look-up, or `agent: figure = a op b`. The last stage gives the answer."""

    stages: tuple[str, ...]
    sentence: str
    field: str  # one figure in a tool's result
    result: str
    empty: str
    error: str


TRAINING = {
    "quote": Workflow(
        (
            "catalogue: unit_price packing_fee",
            "sales: order_size",
            "stores: shelf_stock",
            "pricing: goods_cost = unit_price * order_size",
            "billing: quoted_total = goods_cost + packing_fee",
        ),
        "The {name} is {value}.",
        '"{key}": {value}',
        '{{{fields}, "as_of": "{date}"}}',
        "[]",
        "Error: upstream timed out",
    ),
    "capacity": Workflow(
        (
            "traffic: peak_requests batch_requests",
            "fleet: host_count",
            "profiler: host_throughput",
            "archive: stored_objects",
            "demand: expected_load = peak_requests + batch_requests",
            "supply: fleet_capacity = host_count * host_throughput",
            "planner: spare_capacity = fleet_capacity - expected_load",
        ),
        "{name}: {value};",
        "{key}={value}",
        "{fields}, last updated {date}",
        "no results",
        "HTTP 503 Service Unavailable",
    ),
    "payroll": Workflow(
        (
            "timesheets: hours_worked",
            "contracts: hourly_rate pension_share",
            "wages: gross_pay = hours_worked * hourly_rate",
            "benefits: insurance_premium",
            "audit: yearly_estimate = gross_pay * pension_share",
            "deductions: withheld_amount = pension_share + insurance_premium",
            "treasury: net_pay = gross_pay - withheld_amount",
        ),
        "I make the {name} {value}.",
        '"{key}": {value}',
        '{{"data": {{{fields}}}, "cached_at": "{date}"}}',
        '{"data": []}',
        '{"error": "rate limit exceeded"}',
    ),
    "freight": Workflow(
        (
            "warehouse: pallet_count pallet_weight",
            "carrier: kilo_tariff",
            "customs: import_duty broker_charge",
            "weather: wind_speed",
            "loader: cargo_weight = pallet_count * pallet_weight",
            "rater: haulage_cost = cargo_weight * kilo_tariff",
            "clearance: border_cost = import_duty + broker_charge",
            "dispatcher: landed_cost = haulage_cost + border_cost",
        ),
        "Our {name} comes to {value}.",
        "{name}: {value}",
        "Snapshot of {date}, {fields}",
        "0 rows returned",
        "FATAL: connection refused",
    ),
    "energy": Workflow(
        (
            "meters: opening_reading closing_reading",
            "usage: energy_used = closing_reading - opening_reading",
            "tariffs: energy_price standing_charge",
            "rating: usage_charge = energy_used * energy_price",
            "carbon: emission_index = energy_used + opening_reading",
            "invoicing: amount_billed = usage_charge + standing_charge",
            "ledger: account_credit",
            "collections: balance_due = amount_billed - account_credit",
        ),
        "For {name}, use {value} from here on.",
        '"{camel}": "{value}"',
        '{{"lastModified": "{date}", {fields}}}',
        "null",
        "Traceback (most recent call last): ConnectionError",
    ),
    "clinic": Workflow(
        (
            "registry: enrolled_patients",
            "protocol: course_doses reserve_doses",
            "pharmacy: fridge_stock",
            "couriers: incoming_vials",
            "facilities: room_count",
            "nursing: planned_doses = enrolled_patients * course_doses",
            "safety: required_doses = planned_doses + reserve_doses",
            "inventory: usable_supply = fridge_stock + incoming_vials",
            "buyer: purchase_quantity = required_doses - usable_supply",
        ),
        "\n- **{name}** = {value}",
        "{name} is {value}",
        "{fields} (retrieved {date})",
        "Nothing matched the query",
        "permission denied",
    ),
    "harvest": Workflow(
        (
            "surveyor: field_area fallow_area",
            "agronomist: crop_yield",
            "mapper: sown_area = field_area - fallow_area",
            "forecaster: gross_harvest = sown_area * crop_yield",
            "silo: carried_grain spoiled_grain",
            "mechanic: tractor_hours",
            "keeper: sound_grain = carried_grain - spoiled_grain",
            "merchant: saleable_grain = gross_harvest + sound_grain",
        ),
        "Checked the {name} and got {value}.",
        '"{key}": {value}',
        '[{{{fields}, "refreshed": "{date}T06:00:00Z"}}]',
        '{"rows": [], "count": 0}',
        '{"status": 502, "message": "bad gateway"}',
    ),
}

# No weights are fitted to these.
HELD_OUT = {
    "fundraiser": Workflow(
        (
            "membership: donor_count",
            "analyst: typical_gift",
            "pledges: pledged_sum = donor_count * typical_gift",
            "grants: matched_funding bank_fees",
            "bookkeeper: outside_income = matched_funding - bank_fees",
            "press: newsletter_readers",
            "events: gala_outlay",
            "treasurer: total_income = pledged_sum + outside_income",
            "trustee: funds_raised = total_income - gala_outlay",
        ),
        "Update on {name}: it looks like {value} to me.",
        "<{key}>{value}</{key}>",
        '<record updated="{date}">{fields}</record>',
        "(0 rows)",
        "error: could not reach the database",
    ),
    "venue": Workflow(
        (
            "tickets: guest_total",
            "kitchen: menu_price",
            "catering: food_bill = guest_total * menu_price",
            "bar: drinks_price",
            "cellar: drinks_bill = guest_total * drinks_price",
            "host: hospitality_bill = food_bill + drinks_bill",
            "landlord: hall_rent early_discount",
            "leasing: net_rent = hall_rent - early_discount",
            "doorman: queue_length",
            "organiser: event_budget = hospitality_bill + net_rent",
        ),
        "Please note that the {name} has been confirmed as {value}.",
        '{{"metric": "{key}", "amount": {value}}}',
        '{{"fetched": "{date}", "items": [{fields}]}}',
        '{"items": []}',
        "Gateway timeout (504)",
    ),
    "backup": Workflow(
        (
            "catalog: volume_size",
            "policy: kept_copies",
            "sizer: raw_storage = volume_size * kept_copies",
            "dedup: shared_blocks",
            "packer: stored_size = raw_storage - shared_blocks",
            "vendor: storage_rate support_fee",
            "estimator: storage_spend = stored_size * storage_rate",
            "finance: monthly_spend = storage_spend + support_fee",
        ),
        "`{key}` works out to roughly {value}.",
        "{camel} => {value}",
        "OK [{fields}] as-of={date}",
        "None",
        "Failed: quota used up",
    ),
}

WORKFLOWS = TRAINING | HELD_OUT
