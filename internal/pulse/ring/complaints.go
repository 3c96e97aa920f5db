package ring

import (
	"log/slog"
	"time"

	"suture.dev/suture/internal/core/model"
)

const complainEvery = 30 * time.Second

// complaints logs what goes wrong in a loop that tries again many times a second: at once, and then seldom.
type complaints struct {
	log     *slog.Logger
	message string
	told    time.Time
}

func (c *complaints) note(err error) {
	if err == nil || time.Since(c.told) < complainEvery {
		return
	}
	c.told = time.Now()
	c.log.Warn(c.message, "error", model.Line(err.Error()))
}
