package main

import (
	"cmp"
	"go/ast"
	"log"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
)

const openAPIPrefix = "io.k8s."

// formats names the structs that encode themselves. model/schema.h says what each format means.
var formats = map[string]string{
	"Quantity":                     "quantity",
	"Time":                         "date-time",
	"MicroTime":                    "micro-time",
	"IntOrString":                  "int-or-string",
	"RawExtension":                 "raw",
	"FieldsV1":                     "raw",
	"JSON":                         "raw",
	"JSONSchemaPropsOrArray":       "schema-or-array",
	"JSONSchemaPropsOrBool":        "schema-or-bool",
	"JSONSchemaPropsOrStringArray": "schema-or-strings",
}

// table joins Go's declarations with OpenAPI's.
type table struct {
	api     *api
	sources *sources
	structs map[string][]string // The lines of each struct met so far.
}

// typeLines describes every kind but the lists, and all that they contain.
func (t *table) typeLines() (lines []string) {
	t.structs = map[string][]string{}
	for name, s := range t.api.schemas {
		if len(s.Kinds) == 0 || !t.api.serves(s) || strings.HasSuffix(name, "List") || strings.HasSuffix(name, ".WatchEvent") {
			continue
		}
		pkg, kind := path.Split("k8s.io/" + strings.ReplaceAll(strings.TrimPrefix(name, openAPIPrefix), ".", "/"))
		found, ok := t.sources.find(path.Clean(pkg), kind)
		if !ok {
			log.Fatalf("no Go type for %s", name)
		}
		t.addStruct(found)
	}
	for _, name := range slices.Sorted(maps.Keys(t.structs)) {
		lines = append(lines, t.structs[name]...)
	}
	return lines
}

func (t *table) addStruct(d declaration) {
	name := d.tableName()
	if _, met := t.structs[name]; met {
		return
	}
	t.structs[name] = nil
	// A server that emulates a release lacks the alpha types and fields that were removed since.
	s := cmp.Or(t.api.schemas[openAPIPrefix+name], &schema{})
	head := words{"type", name}
	if len(s.Kinds) == 1 {
		head.option("kind", path.Join(s.Kinds[0].Group, s.Kinds[0].Version, s.Kinds[0].Kind))
	}
	head.flag("atomic", s.MapType == "atomic")
	var fields []string
	if format := formats[d.spec.Name.Name]; format != "" {
		head.option("format", format)
	} else {
		fields = t.fieldLines(d, s, "")
	}
	slices.Sort(fields)
	t.structs[name] = append([]string{head.String()}, fields...)
}

// fieldLines flattens inlined structs, as JSON does. `numbers` leads to `d` in the Protobuf message.
func (t *table) fieldLines(d declaration, owner *schema, numbers string) (lines []string) {
	for _, field := range d.spec.Type.(*ast.StructType).Fields.List {
		tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		jsonTag := strings.Split(tag.Get("json"), ",")
		name, number := jsonTag[0], "0"
		if protobufTag := strings.Split(tag.Get("protobuf"), ","); len(protobufTag) > 1 {
			number = protobufTag[1]
		}
		if name == "" {
			inlined, _ := t.sources.resolve(d, field.Type)
			if inlined.spec.Assign.IsValid() { // An alias.
				inlined, _ = t.sources.resolve(inlined, inlined.spec.Type)
			}
			lines = append(lines, t.fieldLines(inlined, owner, numbers+number+".")...)
			continue
		}
		property := owner.Properties[name]
		if property == nil {
			log.Printf("OpenAPI lacks %s.%s", d.tableName(), name)
			property = &schema{}
		}
		line := words{name, numbers + number, t.typeWord(d, field.Type)}
		if named, ok := t.sources.resolve(d, field.Type); ok && strings.ContainsAny(line[2], "[{") {
			line.option("go", named.goName())
		}
		line.flag("omitempty", slices.Contains(jsonTag, "omitempty"))
		line.flag("omitzero", slices.Contains(jsonTag, "omitzero"))
		line.flag("required", slices.Contains(owner.Required, name))
		lines = append(lines, "  "+append(line, propertyWords(property)...).String())
	}
	return lines
}

func propertyWords(property *schema) (line words) {
	if property.ListType != "atomic" {
		line.option("list", property.ListType)
	}
	line.option("keys", property.ListMapKeys...)
	line.option("map", property.MapType)
	line.option("patch", property.PatchStrategy)
	line.option("mergekey", property.PatchMergeKey)
	line.option("enum", strings.ReplaceAll(strings.Join(property.leaf().Enum, ","), " ", "%20"))
	if text := string(property.Default); text != "{}" {
		line.option("default", text)
	}
	return line
}

// typeWord spells a field's type, and adds the struct that it leads to.
func (t *table) typeWord(from declaration, expr ast.Expr) string {
	if named, ok := t.sources.resolve(from, expr); ok {
		if _, isStruct := named.spec.Type.(*ast.StructType); isStruct {
			t.addStruct(named)
			return named.tableName()
		}
		underlying := t.typeWord(named, named.spec.Type)
		if underlying == "string" && !named.spec.Assign.IsValid() {
			return "string:" + named.goName()
		}
		return underlying
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return "*" + t.typeWord(from, expr.X)
	case *ast.MapType:
		return "{}" + t.typeWord(from, expr.Value)
	case *ast.ArrayType:
		if item := t.typeWord(from, expr.Elt); item != "byte" {
			return "[]" + item
		}
		return "bytes"
	}
	log.Fatalf("%s has a field of an unforeseen type: %v", from.tableName(), expr)
	return ""
}
