#!/bin/sh
# The lab's application. It answers GET /ready on the port given, or 8080, and obeys the files in /faults.
# Package fault describes those files, and simulated nodes act out this script: keep them in step.
mark=/faults/serving.$POD_UID
trap 'exit 0' TERM
trap withdraw EXIT

# Each of these sets a variable or a status, as a subshell would cost a fork on every turn of the loop.
load() { value=; [ ! -e "/faults/$1" ] || read -r value <"/faults/$1"; }
clock() { read -r now _ </proc/uptime; now=$((${now%.*} * 1000 + 1${now#*.} * 10 - 1000)); }
serves() {
	for theirs in "/workloads/$1"/serving.*; do [ ! -e "$theirs" ] || return 0; done
	return 1
}

offer() { [ -e /tmp/ready ] || touch /tmp/ready "$mark"; }
withdraw() { if [ -e /tmp/ready ] || [ -e "$mark" ]; then rm -f /tmp/ready "$mark"; fi; }

# connect sets lacking if a dependency does not serve, and stale for good if it was seen to before.
connect() {
	lacking=
	for need in /faults/*.need; do
		[ -e "$need" ] || continue
		read -r reaction dependency <"$need"
		case $connected in *"<$dependency>"*) known=yes ;; *) known= ;; esac
		if serves "$dependency"; then
			[ -n "$known" ] || connected="$connected<$dependency>"
		elif [ "$reaction" = exits ]; then
			exit 1
		else
			lacking=yes
			[ -z "$known" ] || stale=yes
		fi
	done
}

clock
load delay
serves_at=$((now + ${value:-0}))

while :; do
	connect
	clock
	load lifetime
	lifetime=$value
	load "$POD_UID"
	if [ "$value" = crash ] || [ "$lifetime" = 0 ]; then exit 1; fi
	if [ -n "$lifetime" ] && [ "$now" -ge $((serves_at + lifetime)) ]; then exit 1; fi

	if [ "$value" = wedge ] || [ "$now" -lt "$serves_at" ] || [ -n "$lacking$stale" ]; then
		withdraw
	else
		offer
	fi
	if [ -z "$listening" ]; then
		httpd -p "${1:-8080}" -h /tmp
		listening=yes
	fi
	[ -e /faults/busy ] || sleep 0.25
done
