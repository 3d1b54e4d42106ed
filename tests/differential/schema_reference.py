"""A plain validator for draft 2020-12, and small universes of values to try it on.

It knows only what random_schemas.py writes, and shares nothing with sonde.
"""
import itertools
import re

TYPES = ["null", "boolean", "number", "string", "array", "object"]


def type_of(value):
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    return {str: "string", list: "array", dict: "object"}.get(type(value), "number")


def frozen(value):
    """Equal for equal JSON values, and hashable."""
    kind = type_of(value)
    if kind == "array":
        return kind, tuple(map(frozen, value))
    if kind == "object":
        return kind, frozenset((key, frozen(member)) for key, member in value.items())
    return kind, value


def search(pattern, string):
    return re.search(pattern.replace("$", r"\Z"), string) is not None


def is_multiple(number, step):
    top, bottom = number.as_integer_ratio()
    step_top, step_bottom = step.as_integer_ratio()
    return top * step_bottom % (bottom * step_top) == 0


def has_type(value, names):
    names = [names] if isinstance(names, str) else names
    kind = type_of(value)
    return kind in names or (kind == "number" and "integer" in names and is_multiple(value, 1))


# By keyword: the type that it speaks of, and its test of a value.
ASSERTIONS = {
    "type": (None, has_type),
    "const": (None, lambda v, x: frozen(v) == frozen(x)),
    "enum": (None, lambda v, x: frozen(v) in map(frozen, x)),
    "minimum": ("number", lambda v, x: v >= x),
    "maximum": ("number", lambda v, x: v <= x),
    "exclusiveMinimum": ("number", lambda v, x: v > x),
    "exclusiveMaximum": ("number", lambda v, x: v < x),
    "multipleOf": ("number", is_multiple),
    "minLength": ("string", lambda v, x: len(v) >= x),
    "maxLength": ("string", lambda v, x: len(v) <= x),
    "pattern": ("string", lambda v, x: search(x, v)),
    "minItems": ("array", lambda v, x: len(v) >= x),
    "maxItems": ("array", lambda v, x: len(v) <= x),
    "uniqueItems": ("array", lambda v, x: not x or len(set(map(frozen, v))) == len(v)),
    "minProperties": ("object", lambda v, x: len(v) >= x),
    "maxProperties": ("object", lambda v, x: len(v) <= x),
    "required": ("object", lambda v, x: all(key in v for key in x)),
    "dependentRequired": ("object", lambda v, x: all(k in v for a in x if a in v for k in x[a])),
}


class Validator:
    def __init__(self, root):
        self.root = root
        self.referred = {}  # without it, recursion takes exponential time

    def accepts(self, value, schema=None):
        return self.evaluate(self.root if schema is None else schema, value) is not None

    def evaluate(self, schema, value):
        """The keys or indices that the schema evaluates, or None if the value breaks it."""
        if isinstance(schema, bool):
            return set() if schema else None
        kind = type_of(value)
        for keyword, argument in schema.items():
            about, holds = ASSERTIONS.get(keyword, (False, None))
            if about in (None, kind) and not holds(value, argument):
                return None
        seen = self.apply_in_place(schema, value)
        if seen is not None and kind == "array":
            return self.apply_to_items(schema, value, seen)
        if seen is not None and kind == "object":
            return self.apply_to_members(schema, value, seen)
        return seen

    def apply_in_place(self, schema, value):
        needed = list(schema.get("allOf", []))
        results = []
        if "$ref" in schema:
            if id(value) not in self.referred:
                self.referred[id(value)] = value, self.evaluate(self.root["$defs"]["main"], value)
            results.append(self.referred[id(value)][1])
        if isinstance(value, dict):
            needed += [s for key, s in schema.get("dependentSchemas", {}).items() if key in value]
        if "if" in schema:
            condition = self.evaluate(schema["if"], value)
            results.append(condition or set())
            needed.append(schema.get("else" if condition is None else "then", True))
        for keyword in schema.keys() & {"anyOf", "oneOf"}:
            met = [self.evaluate(branch, value) for branch in schema[keyword]]
            met = [seen for seen in met if seen is not None]
            if not met or (keyword == "oneOf" and len(met) > 1):
                return None
            results += met
        if "not" in schema and self.accepts(value, schema["not"]):
            return None
        results += [self.evaluate(each, value) for each in needed]
        return None if None in results else set().union(*results)

    def apply_to_items(self, schema, items, seen):
        prefix = schema.get("prefixItems", [])
        for index, item in enumerate(items):
            inner = prefix[index] if index < len(prefix) else schema.get("items")
            if inner is not None:
                if not self.accepts(item, inner):
                    return None
                seen.add(index)
        if "contains" in schema:
            hits = [i for i, item in enumerate(items) if self.accepts(item, schema["contains"])]
            least, most = schema.get("minContains", 1), schema.get("maxContains", len(items))
            if not least <= len(hits) <= most:
                return None
            seen.update(hits)
        return self.apply_to_rest(schema.get("unevaluatedItems"), dict(enumerate(items)), seen)

    def apply_to_members(self, schema, members, seen):
        for key, member in members.items():
            inner = [s for p, s in schema.get("patternProperties", {}).items() if search(p, key)]
            if key in schema.get("properties", {}):
                inner.append(schema["properties"][key])
            if not inner and "additionalProperties" in schema:
                inner.append(schema["additionalProperties"])
            if not all(self.accepts(member, each) for each in inner):
                return None
            if not self.accepts(key, schema.get("propertyNames", True)):
                return None
            if inner:
                seen.add(key)
        return self.apply_to_rest(schema.get("unevaluatedProperties"), members, seen)

    def apply_to_rest(self, inner, parts, seen):
        if inner is None:
            return seen
        is_met = all(self.accepts(part, inner) for at, part in parts.items() if at not in seen)
        return set(parts) if is_met else None


# ---- Frames. Each is a schema with few instances, and a list of those. ----

def either(*frames):
    return {"anyOf": [schema for schema, _ in frames]}, [v for _, values in frames for v in values]


def integers(low, high):
    return {"type": "integer", "minimum": low, "maximum": high}, list(range(low, high + 1))


def constants(*values):
    return {"enum": list(values)}, list(values)


def arrays(frame, longest):
    schema, values = frame
    return ({"type": "array", "items": schema, "maxItems": longest},
            [list(items) for n in range(longest + 1)
             for items in itertools.product(values, repeat=n)])


def objects(**frames):
    choices = [[[]] + [[(key, v)] for v in values] for key, (_, values) in frames.items()]
    return ({"type": "object", "properties": {key: frame[0] for key, frame in frames.items()},
             "additionalProperties": False},
            [dict(sum(members, [])) for members in itertools.product(*choices)])


SCALARS = either(
    ({"type": ["null", "boolean"]}, [None, False, True]),
    ({"type": "number", "multipleOf": 0.5, "minimum": -1, "maximum": 4},
     [n / 2 for n in range(-2, 9)]),
    ({"type": "string", "pattern": "^[ab]{0,2}$"}, ["", "a", "b", "aa", "ab", "ba", "bb"]))
LEAVES = either(integers(0, 2), constants(None, "a"))
FEW = constants(0, 1, "a")

FRAMES = {
    "scalar": SCALARS,
    "array": arrays(LEAVES, 3),
    "object": objects(a=LEAVES, b=LEAVES, c=LEAVES),
    "nested object": objects(a=either(FEW, objects(a=FEW, b=integers(1, 2))), b=arrays(FEW, 2)),
    "nested array": arrays(either(FEW, arrays(integers(0, 1), 2), objects(a=FEW)), 2),
}
