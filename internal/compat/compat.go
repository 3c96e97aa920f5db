// Package compat holds Suture to what it has released. It is all tests. Each file of testdata/surface has one fact a
// line about something that users rely on, and testdata/stored.yaml has a resource of each kind as a release keeps it.
// The tests pass whatever is added, and fail where a fact no longer holds. With -record they add lines, and never remove one.
package compat
