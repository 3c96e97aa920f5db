package window

// The words in which the API server's answer tells a repair of its own admission.
const (
	// Webhook checks Suture's own calls against their windows.
	Webhook = "window.suture.dev"
	// CauseUnseen marks a refusal by a replica that lacked the window or the fence. Another try may pass.
	CauseUnseen = "SutureWindowUnseen"
)
