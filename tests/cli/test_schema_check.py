"""The reader and the validator of schemas, through `sonde check`."""

import json
import tempfile
import unittest
from pathlib import Path

from support import run

D4, D6, D7 = (f"http://json-schema.org/draft-0{n}/schema#" for n in (4, 6, 7))
D2019, D2020 = (f"https://json-schema.org/draft/{n}/schema" for n in ("2019-09", "2020-12"))
INTEGER, STRING = {"type": "integer"}, {"type": "string"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def openapi(schemas, version="3.0.3", **more):
    return {"openapi": version, "components": {"schemas": schemas}, **more}


class Checks(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())

    def check(self, schema, rows, *flags, at="", name="rows"):
        self.save("s.json", schema)
        self.save(name, rows)
        status, out, self.notes = run("check", "s.json" + at, name, *flags, cwd=self.folder)
        return status, [json.loads(line) for line in out.splitlines()]

    def tells(self, schema, good, bad, *flags, at=""):
        """The values are JSON texts with spaces between them."""
        good, bad = good.split(), bad.split()
        status, rows = self.check(schema, "\n".join(good + bad), *flags, at=at)
        self.assertEqual(status, 1 if bad else 0, self.notes)
        self.assertEqual([(good + bad)[row["sonde"]["row"] - 1] for row in rows], bad)
        self.assertTrue(all(row["sonde"]["breaks"] for row in rows))
        self.assertNotIn("could not be decided", self.notes)

    def refuses(self, schema, message, at=""):
        self.assertEqual(self.check(schema, "1", at=at), (2, []), self.notes)
        self.assertIn(message, self.notes)

    def faults(self, schema, value):
        notes = self.check(schema, json.dumps(value))[1][0]["sonde"]
        return notes["breaks"], notes["why"]


class Keywords(Checks):
    def test_numbers_are_exact(self):
        self.tells('{"multipleOf": 0.1, "maximum": 1e308}', '0.3 1e308 -7 "x"', "0.35 1.1e308")
        self.tells({"minimum": 2**53 + 1}, str(2**53 + 1), str(2**53))

    def test_equality_ignores_spelling_and_the_order_of_keys(self):
        self.tells({"enum": [1, {"a": 0, "b": [2]}]}, '1.0 10e-1 {"b":[2.0],"a":0}', 'true "1" {}')
        self.tells({"enum": list(range(30))}, "29.0", "30 false")
        many = ",".join(map(str, range(20)))
        self.tells({"uniqueItems": True}, f"[0,false] [{many}]", f"[1,1.0] [{many},7e0]")

    def test_lengths_count_characters(self):
        self.tells('{"minLength": 2.0, "maxLength": 2}', '"é😀" "\\u0000a" 5', '"😀" "abc"')

    def test_a_pattern_is_a_search(self):
        self.tells({"pattern": r"b\d$"}, '"ab1" null', '"b1a" "b١"')

    def test_a_look_ahead_may_stand_before_each_label_of_a_host_name(self):
        label = "(?![Xx][Nn]--)[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
        self.tells({"pattern": rf"^{label}(\.{label})*$"}, f'"xn-a.b" "a.{"b" * 63}"',
                   f'"a.xn--b" "a-.b" "a.{"b" * 64}"')

    def test_a_pattern_past_a_limit_is_only_not_honoured(self):
        self.tells({"pattern": "x(?:(?=.{20}a).)*y", "maxLength": 1}, "1", '"ab"')
        self.assertIn("need too many states", self.notes)

    def test_a_far_character_is_undecided_only_where_its_kind_matters(self):
        ideograph = json.dumps("\U00030000")
        self.tells({"pattern": "^[^a]$"}, ideograph, "")
        self.tells({"pattern": "^[a-z]$"}, "", ideograph)
        self.assertEqual(self.check({"pattern": r"^\p{L}$"}, ideograph), (3, []))

    def test_a_key_meets_its_property_and_every_pattern_that_fits(self):
        schema = {"properties": {"ab": INTEGER}, "patternProperties": {"^a": {"minimum": 5}},
                  "additionalProperties": STRING, "propertyNames": {"maxLength": 2},
                  "required": ["ab", "ab"], "maxProperties": 2}
        self.tells(schema, '{"ab":5,"c":""} {"ab":6,"ac":7} []',
                   '{} {"ab":4} {"ab":5,"c":1} {"ab":5,"abc":5} {"ab":5,"c":"","d":""}')

    def test_contains_counts_its_items(self):
        self.tells({"contains": STRING, "minContains": 2, "maxContains": 3},
                   '["",1,""]', '[""] ["","","",""]')

    def test_one_of_not_and_if_combine_their_verdicts(self):
        self.tells({"oneOf": [INTEGER, {"minimum": 2}], "not": {"const": 0}}, "1 2.5", "3 1.5 0")
        self.tells({"if": INTEGER, "then": {"minimum": 2}, "else": STRING}, '2 ""', "1 null")

    def test_unevaluated_sees_only_the_branches_that_hold(self):
        schema = {"anyOf": [{"properties": {"a": INTEGER}}, {"properties": {"b": INTEGER}}],
                  "dependentSchemas": {"a": {"properties": {"c": True}}},
                  "unevaluatedProperties": False}
        self.tells(schema, '{"a":1,"b":1,"c":1}', '{"a":1,"b":""} {"b":1,"c":1}')

    def test_formats_are_asserted_only_on_request(self):
        self.tells({"format": "date"}, '"2026-02-30"', "")
        self.tells({"format": "date"}, '"2024-02-29" 1', '"2026-02-30"', "--assert-formats")

    def test_a_back_reference_leaves_open_only_what_depends_on_it(self):
        schema = {"anyOf": [{"pattern": r"(a)\1"}, {"maxLength": 1}], "minLength": 1}
        self.tells(schema, '"a"', '""')
        self.assertIn("cannot honour the pattern", self.notes)
        self.assertEqual(self.check(schema, '"aa"'), (3, []))

    def test_branches_that_meet_again_take_no_exponential_time(self):
        levels = {str(i): {"oneOf": [{"$ref": f"#/$defs/{i + 1}"}] * 2 + [STRING]}
                  for i in range(61)}
        schema = {"$defs": {**levels, "61": False}, "$ref": "#/$defs/0",
                  "unevaluatedProperties": False}
        self.tells(schema, '""', '1 {"a":1}')


class Drafts(Checks):
    def test_a_point_makes_no_integer_only_in_draft_4(self):
        self.tells({"$schema": D4, **INTEGER}, "1", "1.0 1e2")
        self.tells({"$schema": D6, **INTEGER}, "1.0 1e2", "1.5")
        self.tells(INTEGER, "1", "1.0", "--draft", "4")

    def test_an_exclusive_bound_is_a_flag_or_a_number(self):
        self.tells({"$schema": D4, "minimum": 1, "exclusiveMinimum": True}, "2", "1")
        self.tells({"$schema": D6, "minimum": 0, "exclusiveMinimum": 1}, "2", "1")

    def test_an_old_reference_hides_its_siblings(self):
        schema = {"definitions": {"n": INTEGER}, "$ref": "#/definitions/n", "minimum": 5}
        self.tells({"$schema": D7, **schema}, "1", '""')
        self.assertIn("'minimum' is ignored beside '$ref' in draft 7", self.notes)
        self.tells({"$schema": D2019, **schema}, "5", "1")

    def test_a_keyword_of_another_draft_is_named_and_ignored(self):
        self.tells({"$schema": D4, "const": 1}, "2", "")
        self.assertIn("'const' is no keyword of draft 4", self.notes)
        self.tells({"$schema": D2020, "dependencies": {"a": ["b"]}}, '{"a":1}', "")

    def test_without_a_draft_old_and_new_forms_both_count(self):
        schema = {"items": [INTEGER], "additionalItems": False, "dependencies": {"a": ["b"]},
                  "dependentRequired": {"c": ["b"]}}
        self.tells(schema, '[1] {"a":1,"b":1}', '[""] [1,1] {"a":1} {"c":1}')
        self.assertNotIn("warning", self.notes)

    def test_contains_evaluates_items_only_in_2020(self):
        schema = {"contains": STRING, "unevaluatedItems": False}
        self.tells({"$schema": D2020, **schema}, '[""]', '["",1]')
        self.tells({"$schema": D2019, **schema}, "1", '[""]')

    def test_an_embedded_resource_has_its_own_draft(self):
        old = {"$schema": D4, "id": "urn:old", **INTEGER}
        self.tells({"$schema": D2020, "$defs": {"old": old}, "$ref": "urn:old"}, "1", "1.0")

    def test_likely_slips_are_named_with_their_places(self):
        self.tells('{"minlength": 2,\n"require": [], "required": true, "nullable": true}', '""', "")
        for part in ("s.json:1:", "did you mean 'minLength'", "s.json:2:", "mean 'required'",
                     "belongs to draft 3", "'nullable' is ignored outside OpenAPI"):
            self.assertIn(part, self.notes)

    def test_a_root_without_keywords_is_named(self):
        self.tells({"definitions": {"n": INTEGER}}, '""', "")
        self.assertIn("every value meets it; to choose a definition", self.notes)
        self.tells({"age": 17}, '""', "")
        self.assertIn("it may be data", self.notes)
        self.tells({"title": "Anything"}, '""', "")
        self.assertNotIn("warning", self.notes)

    def test_swapped_files_are_named(self):
        self.tells({"id": 1, "name": "x"}, "{}", "")
        self.assertIn("it may be data", self.notes)
        self.assertIn("constrains nothing", self.notes)
        self.tells({"$defs": {"n": INTEGER}}, "{}", "")
        self.assertIn("try '#/$defs/n'", self.notes)

    def test_keywords_that_miss_their_aim_are_named(self):
        for schema, part in [({**STRING, "enum": [False, "SE"]}, "rules out 'false'"),
                             ({**INTEGER, "enum": [1.0, 1.5]}, "rules out '1.5'"),
                             ({"type": "array", "enum": ["a"]}, "put it under 'items'"),
                             ({**STRING, "maximum": 5}, "'maximum' has no effect"),
                             ({"pattern": "/^a$/i"}, "slashes"),
                             ({"properties": {"name": {}}, "required": ["nmae"]}, "mean 'name'")]:
            self.check(schema, "1")
            self.assertIn(part, self.notes)
        self.check({"type": ["integer", "string"], "maximum": 5, "pattern": "/api/"}, "1")
        self.assertNotIn("warning", self.notes)

    def sampled(self, schema, rules=None):
        self.save("s.json", schema)
        self.save("r.sonde", rules or "")
        flags = ["--rules", "r.sonde"] if rules else []
        _, out, self.notes = run("sample", "s.json", "-n200", "--seed=1", *flags, cwd=self.folder)
        return [json.loads(line) for line in out.split("\n")[:-1]]

    def test_keys_use_all_of_their_pattern(self):
        names = {"pattern": "^[a-z][a-z0-9-]*$", "maxLength": 20}
        keys = [k for v in self.sampled({"type": "object", "propertyNames": names}) for k in v]
        self.assertLessEqual({1, 20}, set(map(len, keys)))
        self.assertLessEqual(set("-09"), set("".join(keys)))

    def test_rules_add_no_member_of_another_branch_unless_they_need_it(self):
        pets = {"oneOf": [{"type": "object", "required": ["t", own],
                           "properties": {"t": {"const": name}, own: INTEGER}}
                          for name, own in (("cat", "lives"), ("dog", "bark"))]}
        rows = self.sampled(pets, 'require t == "cat" implies lives > 3')
        self.assertEqual({(v["t"], "lives" in v, "bark" in v) for v in rows},
                         {("cat", True, False), ("dog", False, True)})
        self.assertEqual({v["lives"] for v in self.sampled(pets, "require lives == 3")}, {3})

    def test_a_rule_that_misnames_a_label_or_key_is_told_how(self):
        schema = {"properties": {"status": {"enum": ["new", "sent"]}, "sent": {"type": "boolean"},
                                 "stock": {"type": "object"}}}
        for rule, advice in [("status == sent", "in quotes"), ("status in {sent}", "in quotes"),
                             ('stock["a"] > 3', "after a dot")]:
            self.assertEqual(self.sampled(schema, "require " + rule), [])
            self.assertIn(advice, self.notes)

    def test_sample_names_a_property_that_has_no_value(self):
        empty = {**INTEGER, "minimum": 2, "maximum": 1}
        self.save("s.json", {"properties": {"a": empty, "b": False, "c": {"not": {}}}})
        status, _, notes = run("sample", "s.json", cwd=self.folder)
        self.assertEqual((status, notes.count("no value meets this property's")), (0, 1))

    def test_what_has_no_plain_meaning_is_refused(self):
        self.refuses({"type": "strng"}, "s.json:1:10: error: 'strng' is no type; did you mean")
        self.refuses({"multipleOf": 0}, "must be above 0")
        self.refuses({"not": 3}, "#/not must be a schema")
        self.refuses("type: string\n", "this is YAML")


class References(Checks):
    def test_a_fragment_is_a_pointer_or_an_anchor(self):
        schema = {"$defs": {"a/b c": INTEGER, "s": {"$anchor": "text", **STRING},
                            "unread": {"$ref": "#/nowhere"}}}
        self.tells(schema, "1", '""', at="#/$defs/a~1b%20c")
        self.tells(schema, '""', "1", at="#text")
        self.refuses(schema, "did you mean 'unread'", at="#/$defs/unraed")

    def test_a_dynamic_reference_follows_the_way_that_was_taken(self):
        def list_of(name, item):
            return {"$id": name, "$ref": "list", "$defs": {"i": {"$dynamicAnchor": "i", **item}}}
        base = {"$id": "list", "items": {"$dynamicRef": "#i"},
                "$defs": {"i": {"$dynamicAnchor": "i"}}}
        schema = {"$id": "https://example.com/top", "$defs": {"list": base},
                  "prefixItems": [list_of("numbers", INTEGER), list_of("texts", STRING)]}
        self.tells(schema, '[[1],[""]]', '[[""]] [[],[1]]')

    def test_a_recursive_reference_leads_to_the_outermost_anchor(self):
        self.save("tree.json", {"$recursiveAnchor": True, "items": {"$recursiveRef": "#"}})
        self.tells({"$schema": D2019, "$recursiveAnchor": True, "$ref": "tree.json", "maxItems": 1},
                   "[[[]]]", "[[1,2]]")

    def test_files_lie_beside_each_other_even_if_their_ids_are_urls(self):
        self.save("parts/a.json", {"items": {"$ref": "../n.json#/$defs/n"}})
        self.save("n.json", {"$defs": {"n": INTEGER}})
        schema = {"$id": "https://example.com/s", "$ref": "parts/a.json"}
        self.assertEqual(self.faults(schema, [""])[0], ["n.json#/$defs/n/type"])

    def test_a_reference_to_yaml_works_once_that_is_converted(self):
        self.save("n.yaml", "type: integer")
        self.refuses({"$ref": "n.yaml"}, "n.yaml > n.json")
        self.save("n.json", INTEGER)
        self.tells({"$ref": "n.yaml"}, "1", '""')
        self.assertIn("n.json is read in place of n.yaml", self.notes)

    def test_a_remote_reference_works_once_its_file_is_saved(self):
        schema = {"$ref": "https://example.com/v1/money"}
        self.refuses(schema, "save https://example.com/v1/money beside this file as money.json")
        self.save("money.json", INTEGER)
        self.tells(schema, "1", '""')
        self.refuses({"$ref": D7 + "/properties/type"}, "as draft-07-schema.json")
        self.refuses({"items": {"$ref": "https://example.com/s.json"}}, "fetches nothing")

    def test_a_drafts_meta_schema_is_outlined_until_it_is_saved(self):
        self.tells({"items": {"$ref": D4}}, "[{}]", "[true] [1]")
        self.tells({"items": {"$ref": D7}}, '[{"type":5},true]', "[1]")
        self.assertIn("takes any object or Boolean for a schema here", self.notes)
        self.save("draft-07-schema.json", {"$id": D7, "properties": {"type": STRING}})
        self.tells({"items": {"$ref": D7}}, "[{}]", '[{"type":5}]')
        self.assertNotIn("warning", self.notes)

    def test_a_file_that_is_only_named_like_the_meta_schema_does_no_harm(self):
        self.save("config.json", "// settings")
        self.tells({"$schema": "https://example.com/config", **INTEGER}, "1", '""')
        self.assertIn("does not know the meta-schema", self.notes)

    def test_a_zero_does_not_cut_the_name_of_a_file(self):
        self.save("n.json", INTEGER)
        self.refuses({"$ref": "n.json\0.txt"}, "U+0000")

    def test_a_loop_must_go_into_the_value(self):
        self.refuses({"anyOf": [STRING, {"$ref": "#"}]}, "leads back to #")
        self.tells({"type": "array", "items": {"$ref": "#"}}, "[[],[[]]]", "[[1]]")

    def test_a_long_chain_is_refused(self):
        chain = {str(i): {"$ref": f"#/$defs/{i + 1}"} for i in range(300)}
        self.refuses({"$defs": {**chain, "300": True}}, "at most 200", "#/$defs/0")


class OpenApi(Checks):
    PETS = {"Cat": {"required": ["lives"]}, "Dog": {"required": ["bark"]}}

    def test_nullable_widens_the_type_only_in_3_0(self):
        schemas = {"A": {**STRING, "nullable": True}}
        self.tells(openapi(schemas), "null", "1", at="#/components/schemas/A")
        self.tells(openapi(schemas, "3.1.0"), '""', "null", at="#/components/schemas/A")

    def test_a_label_picks_its_branch(self):
        choice = {"oneOf": [ref("Cat"), ref("Dog")],
                  "discriminator": {"propertyName": "k", "mapping": {"dog": ref("Dog")["$ref"]}}}
        self.tells(openapi({**self.PETS, "Pet": choice}),
                   '{"k":"Cat","lives":1,"bark":1} {"k":"dog","bark":1}',
                   '{"k":"Cat","bark":1} {"k":"Dog","bark":1} {"lives":1}',
                   at="#/components/schemas/Pet")

    def test_a_branch_may_state_its_own_label(self):
        cat = {"properties": {"k": {"enum": ["cat"]}}}
        pet = {"oneOf": [ref("Cat")], "discriminator": {"propertyName": "k"}}
        self.tells(openapi({"Cat": cat, "Pet": pet}), '{"k":"cat"}', '{"k":"Cat"}',
                   at="#/components/schemas/Pet")

    def test_a_parent_is_one_of_its_heirs(self):
        heirs = {name: {"allOf": [ref("Pet"), own]} for name, own in self.PETS.items()}
        heirs["Pup"] = {"allOf": [ref("Dog")], "required": ["toy"]}
        pup = '{"k":"Pup","bark":1,"toy":1}'
        for more in {}, {"oneOf": [ref("Cat"), ref("Dog")]}:
            pet = {"type": "object", "discriminator": {"propertyName": "k"}, **more}
            document = openapi({**heirs, "Pet": pet})
            self.tells(document, '{"k":"Cat","lives":1} ' + ("" if more else pup),
                       '{"k":"Cat","bark":1} {"k":"Pet"} 1', at="#/components/schemas/Pet")
            self.tells(document, '{"k":"Dog","bark":1} ' + pup,
                       '{"k":"Cat","bark":1,"lives":1} {"k":"Pup","bark":1}',
                       at="#/components/schemas/Dog")

    def test_an_heir_keeps_its_own_choice_and_passes_on_its_label(self):
        breeds = {"oneOf": [ref("Pug")], "discriminator": {"propertyName": "breed"}}
        document = openapi({
            "Pet": {"discriminator": {"propertyName": "k", "mapping": {"dog": "Dog"}}},
            "Dog": {"allOf": [ref("Pet")], **breeds}, "Pug": {},
            "Stored": {"allOf": [ref("Dog")]}})
        for name in "Pet", "Stored":
            self.tells(document, '{"k":"dog","breed":"Pug"}', '{"k":"dog"} {"k":"x","breed":"Pug"}',
                       at="#/components/schemas/" + name)

    def test_the_pointer_tells_a_request_from_a_response(self):
        fields = {"id": {"readOnly": True}, "pin": {"writeOnly": True}}
        user = {"allOf": [{"properties": fields}, {"required": ["id", "pin"]}]}
        body = {"content": {"text/plain": {}, "application/json": {"schema": ref("User")}}}
        post = {"requestBody": body, "responses": {"200": body},
                "parameters": [{"name": "n", "in": "query", "schema": INTEGER}]}
        document = openapi({"User": user}, paths={"/users": {"post": post}})
        both, at = '{"id":1,"pin":1}', "#/paths/~1users/post"
        self.tells(document, '{"pin":1}', "{} " + both, at=at)
        self.tells(document, '{"id":1}', both, at=at + "/responses/200")
        self.tells(document, "1", '""', at=at + "/parameters/0")
        self.tells(document, both, '{"id":1}', at="#/components/schemas/User")
        self.tells(document, '{"id":1}', both, "--message", "response",
                   at="#/components/schemas/User")
        self.refuses(document, f"try '{at}', '#/components/schemas/User'")
        self.refuses(document, f"try '{at}/responses/200'", at=at + "/responses")

    def test_an_heir_may_make_read_only_what_its_parent_requires(self):
        heir = {"allOf": [ref("Middle"), {"properties": {"id": {"readOnly": True}}}]}
        document = openapi({"Base": {"required": ["id"]}, "Middle": {"allOf": [ref("Base")]},
                            "Both": {"properties": {"heir": heir, "base": ref("Middle")}}})
        self.tells(document, '{"heir":{},"base":{"id":1}}', '{"heir":{"id":1}} {"base":{}}',
                   "--message", "request", at="#/components/schemas/Both")

    def test_a_custom_resource_stands_for_its_stored_version(self):
        fields = {"name": {**STRING, "nullable": True},
                  "port": {"x-kubernetes-int-or-string": True},
                  "tags": {"x-kubernetes-list-type": "set"}}
        stored = {"properties": fields, "x-kubernetes-validations": [{"rule": "self.port > 0"}]}
        versions = [{"storage": schema is stored, "schema": {"openAPIV3Schema": schema}}
                    for schema in (STRING, stored, STRING)]
        self.tells({"kind": "CustomResourceDefinition", "spec": {"versions": versions}},
                   '{"name":null,"port":80,"tags":[1,2]} {"port":"http"}',
                   '{"name":1} {"port":[]} {"tags":[1,1]}')
        self.assertIn("does not know the extension 'x-kubernetes-validations'", self.notes)
        self.refuses({"kind": "CustomResourceDefinition"}, "has no 'openAPIV3Schema'")

    def test_a_request_needs_no_label_that_is_read_only(self):
        cat = {"required": ["lives"], "properties": {"k": {"readOnly": True}}}
        pet = {"oneOf": [ref("Cat")], "discriminator": {"propertyName": "k"}}
        self.tells(openapi({"Cat": cat, "Pet": pet}), '{"lives":1}', '{} {"k":"Cat","lives":1}',
                   "--message", "request", at="#/components/schemas/Pet")

    def test_the_schema_of_a_parameter_may_have_anchors(self):
        schema = {"$defs": {"n": {"$anchor": "n", **INTEGER}}, "$ref": "#n"}
        document = openapi({}, "3.1.0", paths={"/a": {"parameters": [{"schema": schema}]}})
        self.tells(document, "1", '""', at="#/paths/~1a/parameters/0")

    def test_the_parameters_of_an_operation_are_one_object(self):
        def parameter(name, place, schema):
            return {"name": name, "in": place, "schema": schema}
        own = [parameter("n", "query", INTEGER), parameter("id", "query", STRING)]
        shared = [parameter("id", "path", INTEGER), parameter("n", "query", STRING)]
        document = openapi({}, paths={"/a": {"parameters": shared, "get": {"parameters": own}}})
        for end in ("", "/get", "/get/parameters"):
            self.tells(document, '{"path:id":1} {"path:id":1,"n":1,"query:id":""}',
                       '{} 1 {"path:id":""} {"path:id":1,"n":""}', at="#/paths/~1a" + end)

    def test_a_required_parameter_is_no_slip(self):
        size = {"name": "size", "in": "query", "required": True, **INTEGER}
        self.tells({"swagger": "2.0", "parameters": {"n": size}}, "1", '""', at="#/parameters/n")
        self.assertNotIn("warning", self.notes)

    def test_swagger_has_its_body_among_the_parameters(self):
        body = {"in": "body", "schema": {**STRING, "x-nullable": True}}
        document = {"swagger": "2.0", "paths": {"/a": {"put": {"parameters": [body]}}}}
        self.tells(document, '"" null', "1", at="#/paths/~1a")


class Rows(Checks):
    PERSON = {"type": "object", "required": ["name"], "additionalProperties": False,
              "properties": {"name": STRING, "age": {**INTEGER, "minimum": 18},
                             "member": {"type": "boolean"}, "tags": {"type": "array"}}}

    def test_each_broken_keyword_has_a_pointer_and_a_sentence(self):
        self.assertEqual(self.faults(self.PERSON, {"age": 17, "x": 1}), (
            ["#/required/0", "#/properties/age/minimum", "#/additionalProperties"],
            ["the object lacks the key 'name'", "/age: 17 is below the minimum of 18",
             "/x: the key 'x' is not allowed"]))

    def test_a_choice_is_explained_by_its_nearest_branch(self):
        branches = [{"properties": {"k": {"const": k}, "n": {"maximum": k}}} for k in (1, 2, 3)]
        breaks, why = self.faults({"anyOf": [STRING, *branches]}, {"k": 2, "n": 3})
        self.assertEqual(breaks, ["#/anyOf"])
        self.assertEqual(why[1:], ["in the nearest branch (#/anyOf/2/properties/n/maximum), "
                                   "/n: 3 is above the maximum of 2"])

    def test_an_array_is_a_list_of_rows_only_where_it_cannot_be_a_value(self):
        people = '[{"name": "a"}, {"name": "b"}]'
        self.assertEqual(self.check(self.PERSON, people, name="people.json"), (0, []))
        self.assertIn("2 rows checked", self.notes)
        self.assertEqual(self.check(self.PERSON, people)[0], 1)
        self.assertEqual(self.check({"maxItems": 1}, people, name="people.json")[0], 1)

    def test_rows_with_notes_are_read_for_their_values(self):
        self.tells(INTEGER, '{"value":1,"sonde":{}}', '{"value":"","sonde":{}} {"value":1}')

    def test_a_number_is_not_cut_where_a_block_ends(self):
        self.assertEqual(self.check({"const": 123456}, "123456\n" * 20000), (0, []))

    def test_cells_take_the_types_of_their_properties(self):
        rows = '\ufeffName;Age;member;tags\r\n12;20;TRUE;[1]\r\nbo;;false;\r\ncy;x;;\r\n'
        status, checked = self.check(self.PERSON, rows, "--all")
        self.assertEqual((status, [row["value"] for row in checked]), (1, [
            {"name": "12", "age": 20, "member": True, "tags": [1]},
            {"name": "bo", "member": False}, {"name": "cy", "age": "x"}]))

    def test_what_is_not_json_is_refused(self):
        for rows in "1\nNaN", '{"a":1,"a":2}', "hello", "[1":
            self.assertEqual(self.check(True, rows)[0], 2, rows)


if __name__ == "__main__":
    unittest.main()
