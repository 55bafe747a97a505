package document

import "strings"

// Objects flattens what kubectl prints: each array, and each object of a kind
// ending in List, is replaced by its items. Nothing is checked, so a result may
// be any value.
func Objects(documents []Document) []Document {
	var objects []Document
	for _, d := range documents {
		kind, items := d.Root.Get("kind"), d.Get("items")
		switch {
		case d.Root.Kind == List:
			objects = append(objects, Objects(d.Children())...)
		case kind != nil && strings.HasSuffix(kind.Text, "List") && items.Root != nil && (items.Root.Kind == List || items.Root.Kind == Null):
			objects = append(objects, Objects(items.Children())...)
		default:
			objects = append(objects, d)
		}
	}
	return objects
}
