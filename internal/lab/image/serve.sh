#!/bin/sh
# The lab's application. It answers GET /ready on port 8080, and obeys the files in /faults.
# Package fault describes those files, and simulated nodes act out this script: keep them in step.
trap 'exit 0' TERM

# Each of these sets a variable, as a subshell would cost a fork on every turn of the loop.
load() { value=; [ ! -e "/faults/$1" ] || read -r value <"/faults/$1"; }
clock() { read -r now _ </proc/uptime; now=$((${now%.*} * 1000 + 1${now#*.} * 10 - 1000)); }

clock
load delay
serves_at=$((now + ${value:-0}))

while :; do
	clock
	load lifetime
	lifetime=$value
	load "$POD_UID"
	if [ "$value" = crash ] || [ "$lifetime" = 0 ]; then exit 1; fi
	if [ -n "$lifetime" ] && [ "$now" -ge $((serves_at + lifetime)) ]; then exit 1; fi

	if [ "$value" = wedge ] || [ "$now" -lt "$serves_at" ]; then
		[ ! -e /tmp/ready ] || rm /tmp/ready
	else
		: >/tmp/ready
	fi
	if [ -z "$listening" ]; then
		httpd -p 8080 -h /tmp
		listening=yes
	fi
	sleep 0.25
done
