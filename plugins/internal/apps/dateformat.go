package apps

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// datePart matches what a date or time is made of: numbers and words.
var datePart = regexp.MustCompile(`\d+|\pL+`)

// clock matches a time of day. Its groups are the hour, the seconds and the half of the day.
var clock = regexp.MustCompile(`(\d{1,2}):\d\d(:\d\d)?(?:[\s\x{a0}\x{202f}]*([AaPp][Mm])\b)?`)

// layoutsOf lists the layouts, as package time writes them, in which a field may be showing a text.
// There are several where the text does not tell the day from the month or the year.
func layoutsOf(shown string) (layouts []string) {
	const timeMark = "\x00"
	date, timeLayout := shown, ""
	if found := clock.FindStringSubmatch(shown); found != nil {
		date, timeLayout = strings.Replace(shown, found[0], timeMark, 1), clockLayout(found)
	}
	for _, order := range []string{"dmy", "mdy", "ymd", ""} {
		layout, ok := dateLayout(date, order)
		layout = strings.Replace(layout, timeMark, timeLayout, 1)
		if _, err := time.Parse(layout, shown); ok && err == nil && layout != shown {
			layouts = append(layouts, layout)
		}
	}
	return layouts
}

func clockLayout(found []string) string {
	hour, seconds, half := found[1], found[2], found[3]
	layout := "15:04"
	if half != "" {
		layout = padded("3", hour) + ":04"
	}
	if seconds != "" {
		layout += ":05"
	}
	if half == "" {
		return layout
	}
	space := strings.TrimSuffix(found[0][len(hour)+len(":04")+len(seconds):], half)
	if half == strings.ToLower(half) {
		return layout + space + "pm"
	}
	return layout + space + "PM"
}

func padded(verb, shown string) string {
	if len(shown) == 2 {
		return "0" + verb
	}
	return verb
}

// dateLayout reads the numbers and the month's name as the parts that order spells.
func dateLayout(date, order string) (layout string, ok bool) {
	ok = true
	layout = datePart.ReplaceAllStringFunc(date, func(part string) string {
		verb := wordVerb(part)
		isNumber := '0' <= part[0] && part[0] <= '9'
		if !isNumber && !strings.HasPrefix(verb, "Jan") {
			return verb
		}
		if order == "" {
			ok = false
			return part
		}
		kind := order[0]
		order = order[1:]
		switch {
		case !isNumber:
			ok = ok && kind == 'm'
			return verb
		case kind == 'd':
			return padded("2", part)
		case kind == 'm':
			return padded("1", part)
		case len(part) == 2:
			return "06"
		}
		return "2006"
	})
	return layout, ok && order == ""
}

// wordVerb is the layout of a month's or weekday's name. Any other word stands for itself.
func wordVerb(word string) string {
	for _, verb := range []string{"Jan", "January", "Mon", "Monday"} {
		if _, err := time.Parse(verb, word); err == nil {
			return verb
		}
	}
	return word
}

// variantsOf adds the layouts that a text cannot tell from the given one: "May" is also a whole
// name, and "12" may have lost no zero.
func variantsOf(layout string) []string {
	unpadded := datePart.ReplaceAllStringFunc(layout, func(verb string) string {
		if verb == "01" || verb == "02" || verb == "03" {
			return verb[1:]
		}
		return verb
	})
	variants := []string{layout, unpadded}
	if !strings.Contains(layout, "January") {
		variants = append(variants, strings.Replace(layout, "Jan", "January", 1), strings.Replace(unpadded, "Jan", "January", 1))
	}
	return slices.Compact(variants)
}
