package ufo

import "strconv"

type sides[T int | float64] struct {
	Left   T `json:"left"`
	Top    T `json:"top"`
	Right  T `json:"right"`
	Bottom T `json:"bottom"`
}

// treeNode is a node of get_ui_tree.
type treeNode struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Type     string         `json:"control_type"`
	OnScreen sides[int]     `json:"rectangle"`
	InWindow sides[int]     `json:"adjusted_rectangle"`
	Fraction sides[float64] `json:"relative_rectangle"`
	Level    int            `json:"level"`
	Children []treeNode     `json:"children"`
}

// uiTree numbers the nodes in reading order, and measures them from the window's bounds.
func uiTree(root element, bounds [4]int) treeNode {
	width, height, count := float64(max(bounds[2], 1)), float64(max(bounds[3], 1)), 0
	var convert func(e element, level int) treeNode
	convert = func(e element, level int) treeNode {
		c := e.control()
		in := sides[int]{c.Rect[0] - bounds[0], c.Rect[1] - bounds[1], c.Rect[2] - bounds[0], c.Rect[3] - bounds[1]}
		node := treeNode{
			ID: "node_" + strconv.Itoa(count), Name: c.Name, Type: c.Type, Level: level, Children: []treeNode{},
			OnScreen: sides[int]{c.Rect[0], c.Rect[1], c.Rect[2], c.Rect[3]}, InWindow: in,
			Fraction: sides[float64]{float64(in.Left) / width, float64(in.Top) / height, float64(in.Right) / width, float64(in.Bottom) / height},
		}
		count++
		for _, child := range e.Children {
			node.Children = append(node.Children, convert(child, level+1))
		}
		return node
	}
	root.Bounds = bounds
	return convert(root, 0)
}
