// Package app has no code: each use case is a package below it. Its tests run the use cases together.
package app
