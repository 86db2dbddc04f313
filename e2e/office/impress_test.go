package office

import (
	"crypto/sha256"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func TestImpress(t *testing.T) {
	t.Parallel()
	d := start(t)

	t.Run("task: three slides with bullets", func(t *testing.T) {
		d.open(t, "private:factory/simpress")
		d.edit(t,
			args{"op": "set_slide", "slide": 1, "layout": "content", "title": "Plan", "text": "teh goal\n1/2 done"},
			args{"op": "add_slide", "title": "Steps", "text": "Build\n\tTest it\nShip", "notes": "Slowly"},
			args{"op": "add_slide", "title": "Risks 😀", "text": "Time\nCost", "background": "#FFEECC"},
		)
		d.save(t, "plan.pptx")
		d.wantFewCalls(t)

		for i, want := range [][]string{{"Plan", "teh goal", "1/2 done"}, {"Steps", "Build", "Test it", "Ship"}, {"Risks 😀", "Time", "Cost"}} {
			xml := d.part(t, "plan.pptx", fmt.Sprintf("ppt/slides/slide%d.xml", i+1))
			equal(t, "the paragraphs", texts("a:p", xml), want)
			equal(t, "the bullets", strings.Count(xml, "<a:buChar"), len(want)-1)
		}
		hosttest.Contains(t, d.part(t, "plan.pptx", "ppt/slides/slide2.xml"), `lvl="1"`)
		hosttest.Contains(t, strings.ToUpper(d.part(t, "plan.pptx", "ppt/slides/slide3.xml")), `"FFEECC"`)
		hosttest.Contains(t, d.part(t, "plan.pptx", "ppt/notesSlides/notesSlide2.xml"), ">Slowly<")
	})

	t.Run("a batch is all or nothing", func(t *testing.T) {
		d.edit(t, args{"op": "format", "find": "Build", "bold": true, "color": "#CC0000"})
		// The picture of a slide shows what the listing does not, such as fonts.
		state := func() string {
			d.Call(t, "save_document", args{"path": inside + "slide.png", "slide": 2})
			return d.listing(t) + fmt.Sprintf("%x", sha256.Sum256([]byte(d.read(t, "slide.png"))))
		}
		d.wantAllOrNothing(t, state,
			args{"op": "replace", "find": "i", "text": "II"},
			args{"op": "format", "slide": 2, "size": 20, "align": "center"},
			args{"op": "add_slide", "title": "Last", "layout": "title_only", "after": 0},
			args{"op": "image", "path": inside + "picture.png"},
			args{"op": "set_slide", "slide": 1, "after": -1},
			args{"op": "background", "color": "#003366"},
			args{"op": "set_slide", "slide": 3, "text": "only"},
			args{"op": "delete", "slide": 1},
		)
		hosttest.Contains(t, d.listing(t), "slide 1 (background #003366)\n  shape 1 [title] Steps", "    - BuIIld\n      - Test IIt\n",
			"[body] only\nslide 3 (background #003366)\n  shape 1 [title] Last\n  shape 2 [image]")
		slide, err := png.Decode(strings.NewReader(d.read(t, "slide.png")))
		check(t, err)
		r, g, b, _ := slide.At(5, 5).RGBA()
		equal(t, "the background", []uint32{r >> 8, g >> 8, b >> 8}, []uint32{0x00, 0x33, 0x66})
	})

	t.Run("typing in a shape is kept", func(t *testing.T) {
		d.edit(t, args{"op": "select", "slide": 1, "shape": 1})
		d.do(t, "press_keys", args{"keys": "F2 9"})
		d.edit(t, args{"op": "replace", "find": "Steps", "text": "Stage "})
		hosttest.Contains(t, d.listing(t), "[title] Stage 9\n")
	})

	t.Run("a slide is moved after one was deleted", func(t *testing.T) {
		titles := func() []string { return all(`\[title\] ([^\n]*)`, d.listing(t)) }
		want := titles()
		want[0] = "New"
		d.edit(t, args{"op": "delete", "slide": 1}, args{"op": "add_slide", "title": "New", "after": 0})
		equal(t, "the titles", titles(), want)
	})

	t.Run("no field is passed over", func(t *testing.T) {
		d.refuse(t, args{"op": "delete", "slide": 1, "to": 2, "shape": 1}, "only one of to and shape")
		d.refuse(t, args{"op": "format", "slide": 1, "to": 2, "shape": 1, "bold": true}, "only one of to and shape")
		d.refuse(t, args{"op": "set_slide", "slide": 1, "shape": 2, "title": "x"}, "shape goes with text")
	})
}
