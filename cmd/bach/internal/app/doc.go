// Package app has a package for each use case below it. Its own tests run them together.
package app
