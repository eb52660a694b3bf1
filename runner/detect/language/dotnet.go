package language

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const solutions, dotnetProjects list = "*.sln *.slnx", "*.csproj *.fsproj *.vbproj"

func dotnet() language {
	return language{
		name: source.DotNet, extensions: "cs fs vb", read: readDotNet,
		aliases: "dotnet dotnet-core", image: dotnetImage,
		needTags: "minver nerdbank.gitversioning gitversion.msbuild gitversiontask gitinfo",
		programs: "dotnet", recognize: recognizeDotNet,
	}
}

func dotnetImage(version string) string {
	return "mcr.microsoft.com/dotnet/sdk:" + cmp.Or(exact(version), choose(version, "10.0 9.0 8.0 7.0 6.0").String())
}

// readDotNet takes the whole repository as one project, because test projects lie beside the code that they test.
func readDotNet(p *project) bool {
	projects := p.find(dotnetProjects)
	// Projects that all lie among another language's tests are their data.
	if len(projects) == 0 || p.survey.main != source.DotNet && !slices.ContainsFunc(projects, outsideTests) {
		return false
	}
	p.manifest = cmp.Or(firstOf(p.find(solutions)), projects[0])
	for _, name := range p.find("Directory.*.props Directory.Build.targets") {
		p.use(name, readXML[msbuild](p, name).packages()...)
	}
	var suites []dotnetSuite
	newest := series(0)
	for _, name := range projects {
		suite, isTest := readDotNetProject(p, name)
		if len(suite.frameworks) > 0 {
			newest = max(newest, slices.Max(suite.frameworks))
		}
		if isTest {
			suites = append(suites, suite)
		}
	}
	sdk := chooseSDK(p, newest)
	// The image has one runtime, on which tests for an older one then run.
	p.setVariable("DOTNET_ROLL_FORWARD", "Major")
	for _, suite := range suites {
		suite.addTo(p, sdk)
	}
	return true
}

func chooseSDK(p *project, newest series) series {
	pin := readJSON[struct {
		SDK struct{ Version, RollForward string }
	}](p, "global.json").SDK
	declared, roll := "", strings.ToLower(pin.RollForward)
	if newest >= 6000 {
		declared = newest.String()
	}
	t := p.need(source.DotNet, declared)
	if pin.Version == "" || strings.HasSuffix(roll, "major") && choose(pin.Version, "10.0") <= choose(t.Version, "10.0") {
		return choose(t.Version, "10.0")
	}
	// dotnet refuses to run on an SDK that global.json does not allow, whatever else names a version.
	t.Version, t.From = pin.Version, "global.json"
	if roll == "" || list("patch latestpatch disable").has(roll) {
		t.Version = "=" + pin.Version
		p.found.Image = source.Found[string]{Value: Image(t), From: t.From}
	}
	p.found.Toolchains = []source.Toolchain{t}
	return choose(t.Version, "10.0")
}

type msbuildItem struct {
	Include string `xml:",attr"`
}

type msbuild struct {
	SDK        string        `xml:"Sdk,attr"`
	Framework  []string      `xml:"PropertyGroup>TargetFramework"`
	Frameworks []string      `xml:"PropertyGroup>TargetFrameworks"`
	References []msbuildItem `xml:"ItemGroup>PackageReference"`
	Global     []msbuildItem `xml:"ItemGroup>GlobalPackageReference"`
}

func (m msbuild) packages() (names []string) {
	for _, item := range append(m.References, m.Global...) {
		names = append(names, item.Include)
	}
	return names
}

type dotnetSuite struct {
	file string
	// frameworks are those that run on Linux.
	frameworks []series
	several    bool
}

func readDotNetProject(p *project, name string) (suite dotnetSuite, isTest bool) {
	own := readXML[msbuild](p, name)
	targets := strings.Join(append(own.Framework, own.Frameworks...), ";")
	suite = dotnetSuite{file: name, several: len(own.Frameworks) > 0}
	// Shared files may set the frameworks, or a property that the project names.
	for _, dir := range upward(path.Dir(name)) {
		if targets == "" || strings.Contains(targets, "$(") && !strings.Contains(targets, "net") {
			shared := p.text(path.Join(dir, "Directory.Build.props"))
			suite.several = suite.several || targets == "" && strings.Contains(shared, "<TargetFrameworks")
			targets += strings.Join(matches(shared, `<\w*(?:Framework|Tfm|TFM)\w*[^>]*>([^<]*)`), ";")
		}
	}
	for _, version := range matches(targets+";", `net(?:coreapp)?(\d\d?\.\d)\s*;`) {
		suite.frameworks = append(suite.frameworks, choose(version, "10.0"))
	}
	title := strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	packages := own.packages()
	isTest = list("Microsoft.NET.Test.Sdk xunit xunit.v3 NUnit3TestAdapter MSTest TUnit").hasAny(packages) || strings.HasPrefix(own.SDK, "MSTest") ||
		strings.HasSuffix(title, "tests") || strings.HasSuffix(title, ".test") || strings.HasSuffix(title, ".specs")
	reason := ""
	switch {
	case isTest && list("performance benchmark e2e endtoend uitest aot").within(title):
		reason = "it measures speed, or needs the built product"
	case isTest && len(suite.frameworks) == 0 && strings.Contains(targets, "net"):
		reason = "it targets no framework that runs on Linux"
	}
	if reason != "" {
		p.found.PassedOver = append(p.found.PassedOver, source.Remark{Where: name, Text: reason})
		return suite, false
	}
	p.use(name, packages...)
	return suite, isTest
}

// addTo tests one framework, the newest that the SDK can build.
func (s dotnetSuite) addTo(p *project, sdk series) {
	test := "dotnet test"
	usable := slices.DeleteFunc(s.frameworks, func(framework series) bool { return framework > sdk || framework < 5000 })
	if s.several && len(usable) > 0 {
		test += " --framework net" + slices.Max(usable).String()
	}
	p.setup("dotnet restore " + quote("./"+s.file))
	p.testIn(path.Dir(s.file), test)
}

func recognizeDotNet(c command) verdict {
	verb, rest := c.subcommand("")
	if verb == "nuget" || verb == "tool" {
		verb, _ = rest.subcommand("")
	}
	return c.is(verbs{install: "restore", build: "build", test: "test", lint: "format", publish: "push publish pack"}.kind(verb))
}
