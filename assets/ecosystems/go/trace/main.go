// Command trace counts what runs of some Go files. Go's own coverage is written when a test ends, so a
// fatal error or a kill loses it. These counters live in a mapped file.
//
//	trace overlay DIR FILE...   writes instrumented copies to DIR, and DIR/overlay.json for `go -overlay`
//	trace print FILE...         prints one line of JSON for each file that a program held
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	if os.Args[1] == "overlay" {
		writeOverlay(os.Args[2], read(os.Args[3:]))
		return
	}
	for _, file := range read(os.Args[2:]) {
		printCounts(file)
	}
}

// A file that does not parse is left for the compiler to complain of.
func read(paths []string) []*tracedFile {
	var files []*tracedFile
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil || !strings.HasSuffix(path, ".go") {
			continue
		}
		id := fmt.Sprintf("%x", sha256.Sum256(append([]byte(path+"\x00"), text...)))[:12]
		if file, err := instrument(path, id, text); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func writeOverlay(dir string, files []*tracedFile) {
	replace := map[string]string{}
	check(os.MkdirAll(dir, 0o755))
	for _, file := range files {
		original, err := filepath.Abs(file.Path)
		check(err)
		replace[original] = filepath.Join(dir, file.id+".go")
		writeWhole(replace[original], file.rewritten())
	}
	overlay, err := json.Marshal(map[string]interface{}{"Replace": replace})
	check(err)
	writeWhole(filepath.Join(dir, "overlay.json"), overlay)
}

// Another go command may be reading the file.
func writeWhole(path string, content []byte) {
	partial := fmt.Sprintf("%s.%d", path, os.Getpid())
	check(os.WriteFile(partial, content, 0o644))
	check(os.Rename(partial, path))
}

func printCounts(file *tracedFile) {
	counts, err := os.ReadFile(file.countsPath())
	if err != nil || len(counts) < 8*len(file.Counters) {
		return
	}
	for index := range file.Counters {
		file.Counters[index].Count = binary.LittleEndian.Uint64(counts[8*index:])
	}
	check(json.NewEncoder(os.Stdout).Encode(file))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "trace:", err)
		os.Exit(1)
	}
}
