package language

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const gradleScripts list = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"

func java() language {
	return language{
		name: source.Java, extensions: "java kt groovy scala", manifests: "pom.xml " + gradleScripts, read: readJava,
		versionFiles: ".java-version", aliases: "java",
		image: func(version string) string { return fmt.Sprintf("maven:3-eclipse-temurin-%d", jdk(version)) },
		needTags: `pl.allegro.tech.build.axion-release com.palantir.git-version nebula.release com.netflix.nebula.release
			org.ajoberstar.reckon org.shipkit.shipkit-auto-version me.qoomon.git-versioning jgitver-maven-plugin ratchetfrom`,
		programs: "mvn mvnw gradle gradlew", recognize: recognizeJava,
	}
}

// jdk rounds up to a long-term release, for which there are images. It reads 1.8, temurin-17.0.9 and 21.0.2-tem alike.
func jdk(version string) int {
	want := choose(strings.TrimPrefix(version, "openjdk64-"), "21 17 11 8")
	if want.major() == 1 {
		want = want % oneMajor * oneMajor
	}
	for _, release := range []int{8, 11, 17, 21} {
		if want.major() <= release {
			return release
		}
	}
	return 25
}

func readJava(p *project) bool {
	p.workspace = true
	switch {
	case p.claim("pom.xml"):
		readMaven(p)
	case p.claim(gradleScripts):
		readGradle(p)
	default:
		return false
	}
	return true
}

// compilersFor is the range of JDKs for code that targets a release. Later ones drop the oldest targets, or warn of them.
func compilersFor(release int) string {
	switch {
	case release == 0:
		return ""
	case release < 8:
		return "8"
	case release < 17:
		return "17"
	}
	return fmt.Sprint(release)
}

type artifact struct {
	Group string `xml:"groupId"`
	Name  string `xml:"artifactId"`
}

// useMaven notes the dependencies in one pom.xml, and returns its modules.
func useMaven(p *project, file string) []string {
	pom := readXML[struct {
		Modules      []string   `xml:"modules>module"`
		Dependencies []artifact `xml:"dependencies>dependency"`
		Plugins      []artifact `xml:"build>plugins>plugin"`
	}](p, file)
	for _, a := range append(pom.Dependencies, pom.Plugins...) {
		p.use(file, a.Group, a.Name)
	}
	for i, module := range pom.Modules {
		pom.Modules[i] = path.Join(path.Dir(file), strings.TrimSpace(module), "pom.xml")
	}
	return pom.Modules
}

func readMaven(p *project) {
	modules := useMaven(p, "pom.xml")
	for i := 0; i < min(len(modules), maxProjectsRead); i++ {
		if p.has(modules[i]) {
			modules = append(modules, useMaven(p, modules[i])...)
		}
	}
	p.useWords(".mvn/extensions.xml")
	p.need(source.Java, mavenJDK(p.text("pom.xml")))
	mvn := "mvn -B"
	if p.has("mvnw") && p.has(".mvn/wrapper/maven-wrapper.properties") {
		mvn = "sh mvnw -B"
		// The image sets this to a folder, and older wrappers pass it to Maven as an argument.
		p.setVariable("MAVEN_CONFIG", "")
	}
	if len(modules) == 0 {
		p.setup(mvn + " -q dependency:go-offline")
		p.test(mvn + " test")
		return
	}
	// Modules may need each other's jars, which no phase before package makes.
	p.setup(mvn + " -q -DskipTests package")
	p.test(mvn + " package")
}

func mavenJDK(pom string) string {
	release := 0
	for _, found := range matches(pom, `<(?:maven\.compiler\.\w+|(?:java|jdk)\.?[vV]ersion|release|testRelease|source)>\s*(?:1\.)?(\d\d?)\s*<`) {
		release = cmp.Or(release, number(found))
	}
	// The enforcer plugin says which JDKs may build, as a lowest version or an interval.
	enforced := match(pom, `(?s)<requireJavaVersion>.*?<version>([^<]*)<`)
	lowest := number(match(enforced, `^[\s\[(]*(?:1\.)?(\d\d?)`))
	if below := number(match(enforced, `,\s*(?:1\.)?(\d\d?)`)); below > 0 && below <= 17 && lowest > 0 {
		return fmt.Sprint(lowest)
	}
	return compilersFor(max(release, lowest))
}

func readGradle(p *project) {
	script := code(p.texts(gradleScripts))
	for _, name := range append(gradleScripts.all(), p.members(gradleScripts)...) {
		p.useWords(name)
	}
	t := p.need(source.Java, gradleJDK(p, script))
	gradle := "bash gradlew --no-daemon"
	if !p.has("gradlew") || p.has("gradle/wrapper") && !p.has("gradle/wrapper/gradle-wrapper.jar") {
		gradle = "gradle --no-daemon"
		p.found.Image = source.Found[string]{Value: fmt.Sprintf("gradle:jdk%d", jdk(t.Version)), From: p.manifest}
	}
	task := "test"
	switch {
	case list(`multiplatform Multiplatform`).within(script + p.text("gradle/libs.versions.toml")):
		task = "jvmTest"
	case list("com.android. plugins.android.").within(script) && len(p.find("AndroidManifest.xml")) > 0:
		p.doubt(p.manifest, "it needs the Android SDK, which the image lacks")
	}
	p.setup(gradle + " " + task + "Classes")
	p.test(gradle + " " + task)
}

func gradleJDK(p *project, script string) string {
	if daemon := match(p.text("gradle/gradle-daemon-jvm.properties"), `toolchainVersion=(\d\d?)`); daemon != "" {
		return daemon
	}
	wrapper := choose(match(p.text("gradle/wrapper/gradle-wrapper.properties"), `gradle-(\d+\.\d+)`), "8.14")
	toolchain := number(match(script, `(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*["']?(\d\d?)\b`))
	if strings.Contains(script, "JavaLanguageVersion") || strings.Contains(script, "jvmToolchain") {
		toolchain = cmp.Or(toolchain, number(match(p.text("gradle/libs.versions.toml"), `(?mi)^(?:jdk|java|(?:jvm|java)-?toolchain)\s*=\s*"(\d\d)"`)))
	}
	// Each Gradle runs only on some JDKs. From 9 it needs 17, and fetches an older toolchain by itself.
	switch {
	case toolchain >= 17 || toolchain > 0 && wrapper.major() < 9 && !strings.Contains(script, "foojay"):
		return fmt.Sprint(toolchain)
	case wrapper < 5000:
		return "8"
	case wrapper < 7003:
		return "11"
	case wrapper < 8005:
		return "17"
	}
	release := number(match(script, `(?:VERSION_|sourceCompatibility\s*=\s*['"]?)(?:1[._])?(\d\d?)\b`))
	if wrapper.major() >= 9 && release < 21 {
		return ""
	}
	return compilersFor(release)
}

func recognizeJava(c command) verdict {
	var goals []string
	skips := false
	for i, arg := range c.args {
		excluded := i > 0 && list("-x --exclude-task").has(c.args[i-1])
		skips = skips || excluded && arg == "test" || list("-DskipTests -Dmaven.test.skip").has(strings.TrimSuffix(arg, "=true"))
		if !excluded && !strings.HasPrefix(arg, "-") {
			// A Gradle task may have its project before it.
			goals = append(goals, arg, path.Base(strings.ReplaceAll(arg, ":", "/")))
		}
	}
	publishes := func(goal string) bool {
		return goal != "publishToMavenLocal" && list("publish deploy release: upload jib").within(goal)
	}
	kind := verbs{
		install: "dependency:go-offline dependency:resolve dependencies",
		build:   "compile test-compile assemble classes testClasses jar",
		test:    "test verify package install check build jvmTest",
		lint:    "spotless:check checkstyle:check spotlessCheck ktlintCheck detekt javadoc lint",
	}.kind(goals...)
	switch {
	case slices.ContainsFunc(goals, publishes):
		kind = Publish
	case kind == Test && skips:
		kind = Build
	}
	return c.is(kind)
}
