package zone

import "testing"

func TestAZoneIsLoadedOnce(t *testing.T) {
	for name, want := range map[string]string{"": "UTC", "Europe/Rome": "Europe/Rome"} {
		first, err := Named(name)
		if again, _ := Named(name); err != nil || first.String() != want || again != first {
			t.Errorf("%q gives %v at %p and then at %p, with %v; want one %s", name, first, first, again, err, want)
		}
	}
}

func TestWhatIsNoZoneIsRefusedEachTime(t *testing.T) {
	for _, name := range []string{"Local", "Europe/Atlantis", "Europe/Atlantis"} {
		if zone, err := Named(name); err == nil {
			t.Errorf("%q gives %v", name, zone)
		}
	}
}
