// Kernelgen writes the assembly of packages vec and random.
//
// Each kernel is described once, against an [isa], and emitted for both AVX2
// and AVX-512. It must round exactly as its Go twin does; the tests of those
// packages compare the bits. Run it with
//
//	go generate ./internal/vec ./internal/random
//
// It is a module of its own so that loopcheck does not depend on avo.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// asm collects the instructions of the package being generated.
var asm = build.NewContext()

var packages = map[string][]func(){
	"vec":    {elementwiseKernels, functionKernels, sumKernels, blockKernels, gatherKernel, productKernel, stepKernels},
	"random": {randomKernels},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("kernelgen: ")
	flag.Parse()
	if err := generate(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

// generate writes the kernels of the package in dir.
func generate(dir string) error {
	name := filepath.Base(dir)
	if packages[name] == nil {
		return errors.New("usage: kernelgen ../vec | ../random")
	}
	asm.ConstraintExpr("amd64,!purego")
	for _, describe := range packages[name] {
		describe()
	}
	file, err := asm.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}

	config := printer.Config{Name: "kernelgen", Pkg: name}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	if err := checkRegisters(assembly); err != nil {
		return err
	}
	declarations, err := printer.NewStubs(config).Print(file)
	if err != nil {
		return err
	}
	placeholders, err := printPlaceholders(config, file)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "kernels_amd64.s"), assembly, 0o644),
		os.WriteFile(filepath.Join(dir, "kernels_amd64.go"), declarations, 0o644),
		os.WriteFile(filepath.Join(dir, "kernels_other.go"), placeholders, 0o644),
	)
}

// kernel emits the function nameSIMD. Its first parameter, added here,
// chooses between the two expansions of body.
func kernel(name, parameters, results string, body func(v *isa)) {
	asm.Function(name + "SIMD")
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr(fmt.Sprintf("func(wide bool, %s) %s", parameters, results))
	asm.Pragma("noescape")
	asm.CMPB(address("wide"), operand.U8(0))
	asm.JNE(operand.LabelRef("avx512"))
	for _, v := range []*isa{{lanes: 4}, {lanes: 8}} {
		if v.wide() {
			asm.Label("avx512")
		}
		body(v)
		asm.VZEROUPPER()
		asm.RET()
	}
}

// printPlaceholders declares the kernels for builds that never call them.
func printPlaceholders(config printer.Config, file *ir.File) ([]byte, error) {
	var b bytes.Buffer
	fmt.Fprintf(&b, "// %s\n\n//go:build !amd64 || purego\n\npackage %s\n", config.GeneratedWarning(), config.Pkg)
	for _, f := range file.Functions() {
		fmt.Fprintf(&b, "\n%s {\npanic(\"unreachable\")\n}\n", f.Stub())
	}
	return format.Source(b.Bytes())
}

var (
	narrowCode   = regexp.MustCompile(`(?ms)^TEXT .*?^avx512:`)
	wideRegister = regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K[0-7])\b`)
)

// checkRegisters refuses AVX2 code that would need AVX-512 to run. avo hands
// out the upper sixteen registers without warning when it runs short.
func checkRegisters(assembly []byte) error {
	for _, code := range narrowCode.FindAll(assembly, -1) {
		if register := wideRegister.Find(code); register != nil {
			header, _, _ := bytes.Cut(code, []byte("\n"))
			return fmt.Errorf("AVX2 code uses %s in %s", register, header)
		}
	}
	return nil
}
