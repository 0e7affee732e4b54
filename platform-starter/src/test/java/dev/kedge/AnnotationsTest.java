package dev.kedge;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnnotationsTest {

    /** One more would stop applications from compiling, which the comparison with a release cannot see. */
    @Test
    void anAnnotationRequiresOnlyWhatItDidWhenItWasReleased() {
        Stream<String> required = new ClassFileImporter()
                .importPath("target/classes").stream()
                        .filter(JavaClass::isAnnotation)
                        .flatMap(type -> Arrays.stream(type.reflect().getDeclaredMethods()))
                        .filter(attribute -> attribute.getDefaultValue() == null)
                        .map(attribute -> attribute.getDeclaringClass().getName() + "." + attribute.getName());

        assertThat(required)
                .containsExactlyInAnyOrder(
                        "dev.kedge.Input.from",
                        "dev.kedge.Input$List.value",
                        "dev.kedge.Join.within",
                        "dev.kedge.Publish.topic",
                        "dev.kedge.Publish$List.value",
                        "dev.kedge.RateLimit.value",
                        "dev.kedge.Tick.value");
    }
}
