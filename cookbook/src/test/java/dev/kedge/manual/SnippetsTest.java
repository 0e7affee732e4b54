package dev.kedge.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnippetsTest {

    /** Its blocks are whole files of another project. */
    private static final Page GETTING_STARTED = Page.named("getting-started");

    private static final Pattern JAVA_FILE = Pattern.compile("(?sm)^`(\\S+\\.java)`:\\R```java\\R(.*?)^```");

    @Test
    void eachJavaSnippetStandsInACompiledSource() {
        List<String> sources = Stream.of("cookbook", "app-example", "platform-starter", "platform-test")
                .flatMap(module -> Page.filesUnder(module + "/src", ".java").stream())
                .map(file -> withoutLayout(Page.read(file)))
                .toList();
        List<String> snippets = Page.all().stream()
                .filter(page -> !page.equals(GETTING_STARTED))
                .flatMap(page -> page.blocks("java").stream())
                .toList();

        assertThat(snippets)
                .isNotEmpty()
                .filteredOn(snippet -> sources.stream().noneMatch(source -> source.contains(withoutLayout(snippet))))
                .as("snippets that no source has")
                .isEmpty();
    }

    private static String withoutLayout(String code) {
        return code.replaceAll("\\s+", "");
    }

    @Test
    void theFilesOfGettingStartedCompile(@TempDir Path project) throws IOException {
        List<MatchResult> files =
                JAVA_FILE.matcher(Page.read(GETTING_STARTED.file())).results().toList();
        assertThat(files).isNotEmpty().hasSameSizeAs(GETTING_STARTED.blocks("java"));
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", project.toString()));
        for (MatchResult file : files) {
            Path path = project.resolve(file.group(1));
            Files.createDirectories(path.getParent());
            arguments.add(Files.writeString(path, file.group(2)).toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[]::new));

        assertThat(status).as(errors.toString(Charset.defaultCharset())).isZero();
    }

    @Test
    void eachSampleOfAStoredFormatStandsInAGoldenTest() {
        Page formats = Page.named("stored-formats");
        String literals = formats.linkedFiles().stream()
                .filter(file -> file.toString().matches(".*(Test|Contract)\\.java"))
                // The formatter cuts a long literal in two.
                .map(file -> Page.read(file).replaceAll("\"\\s*\\+ \"", ""))
                .map(source -> source.replace("\\\"", "\"").replace("\\\\", "\\"))
                .collect(Collectors.joining());

        assertThat(formats.blocks("text").stream().flatMap(String::lines))
                .isNotEmpty()
                .filteredOn(line -> !literals.contains('"' + line + '"'))
                .as("samples that no linked test has")
                .isEmpty();
    }
}
