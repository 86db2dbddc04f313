package model

import "slices"

const (
	// recentTurns keep their results when older ones are cleared.
	recentTurns = 4
	// maxBoundImages is within the 100 images that Anthropic takes in a request.
	maxBoundImages = 80
	bytesPerToken  = 4
)

// Some models bind their thinking to all that came before it, and lose it if any of that changes. A history with such
// thinking is only added to, and its server clears old results. The host edits it only when it must, and then much at once.

// isBound reports whether the history holds such thinking.
func (c *Conversation) isBound() bool {
	return slices.ContainsFunc(c.turns, func(t turn) bool { return slices.ContainsFunc(t.reply.blocks, block.isThinking) })
}

// forgetThinking takes it out of the turns from one on.
func (c *Conversation) forgetThinking(from int) {
	for _, t := range c.turns[from:] {
		t.reply.blocks = slices.DeleteFunc(t.reply.blocks, block.isThinking)
	}
}

// trim keeps the history within its limits after a turn has been added.
func (c *Conversation) trim(inputTokens int64) {
	c.wasSettled = c.settled
	if inputTokens > int64(c.contextTokens) {
		c.clearOldResults(recentTurns, c.contextTokens/10*bytesPerToken)
	}
	if !c.isBound() || c.hasTooManyImages() {
		c.dropOldImages()
	}
}

func (c *Conversation) hasTooManyImages() bool {
	count, size := 0, 0
	for _, t := range c.turns {
		for _, r := range t.results {
			for _, image := range r.images {
				if count, size = count+1, size+len(image.base64); image.large && c.keepImages <= manyImages {
					count += maxBoundImages - manyImages // beside it, a request may hold only that many
				}
			}
		}
	}
	return count > max(maxBoundImages, c.keepImages) || size > maxImagesSize
}

func (c *Conversation) dropOldImages() {
	count, size, oldest, edited := 0, 0, len(c.turns), len(c.turns)
	for i := len(c.turns) - 1; i >= c.settled; i-- {
		for j := range slices.Backward(c.turns[i].results) {
			r := &c.turns[i].results[j]
			for k, image := range slices.Backward(r.images) {
				count, size = count+1, size+len(image.base64)
				if count > c.keepImages || size > maxImagesSize {
					r.images, r.dropped, edited = slices.Clone(r.images[k+1:]), true, i+1
					break
				}
				oldest = i
			}
		}
	}
	c.settled = oldest
	c.forgetThinking(edited)
}

// clearOldResults clears all but those of the last turns, if that frees more than so many bytes.
func (c *Conversation) clearOldResults(kept, worthwhile int) bool {
	const cleared = "[An older result is no longer shown.]"
	old, freed := c.turns[:max(0, len(c.turns)-kept)], 0
	for _, t := range old {
		for _, r := range t.results {
			freed += max(0, len(r.words)-len(cleared)) + len(r.images)*1000*bytesPerToken
		}
	}
	if freed <= worthwhile {
		return false
	}
	for _, t := range old {
		for i, r := range t.results {
			if len(r.words) > len(cleared) || len(r.images) > 0 {
				t.results[i] = result{words: cleared, failed: r.failed}
			}
		}
	}
	c.forgetThinking(0)
	return true
}

// shrink makes a history smaller that has filled the model's window. It reports false if nothing more can go.
func (c *Conversation) shrink() bool {
	if c.clearOldResults(recentTurns, 0) || c.clearOldResults(1, 0) {
		return true
	}
	if len(c.turns) < 2 {
		return false
	}
	c.turns, c.settled, c.wasSettled, c.cut = c.turns[len(c.turns)/2:], 0, 0, true
	c.forgetThinking(0)
	return true
}

// opening is the first message.
func (c *Conversation) opening() string {
	if c.cut {
		return c.task + "\n\n[Your first steps are no longer shown. Look at the screen to see how far you are.]"
	}
	return c.task
}
