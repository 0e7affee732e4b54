package dev.kedge.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;

class ArchitectureTest {

    private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");

    /** Each may import only those after it. */
    private static final List<String> LAYERS = List.of(
            "autoconfigure",
            "internal.assembly",
            "internal.binding",
            "internal.kafka",
            "internal.window",
            "internal.state",
            "internal.observe",
            "internal.codec",
            "internal.spi",
            "internal.engine",
            "internal.scheduler",
            "internal.graph");

    private static final List<String> APART =
            List.of("internal.binding", "internal.kafka", "internal.state", "internal.observe");

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "dev.kedge." + layer + "..").toArray(String[]::new);
    }

    @Test
    void importsPointDownTheLayers() {
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(List.of(LAYERS.get(i))))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(0, i)))
                    .allowEmptyShould(true)
                    .check(SOURCE);
        }
    }

    @Test
    void bindingKafkaStateAndObserveDoNotImportEachOther() {
        for (String layer : APART) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(List.of(layer)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(
                            APART.stream().filter(other -> !other.equals(layer)).toList()))
                    .allowEmptyShould(true)
                    .check(SOURCE);
        }
    }

    @Test
    void everyClassIsInTheApiOrALayer() {
        classes()
                .that()
                .resideOutsideOfPackage("dev.kedge")
                .should()
                .resideInAnyPackage(packages(LAYERS))
                .check(SOURCE);
    }

    @Test
    void theApiTheModelAndTheEngineHaveNoFrameworkInThem() {
        classes()
                .that()
                .resideInAnyPackage(packages(List.of("internal.engine", "internal.scheduler", "internal.graph")))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("java..", "dev.kedge..", "org.slf4j..", "org.jspecify..", "")
                .check(SOURCE);
        noClasses()
                .that()
                .resideInAPackage("dev.kedge")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(LAYERS))
                .check(SOURCE);
    }

    @Test
    void autoConfigurationPublishesOnlyWhatApplicationsName() {
        classes()
                .that()
                .resideInAPackage("dev.kedge.autoconfigure")
                .and()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .should()
                .beAnnotatedWith(AutoConfiguration.class)
                .orShould()
                .haveSimpleName("KryoCustomizer")
                .check(SOURCE);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(SOURCE.stream().map(JavaClass::getPackage).distinct())
                .allSatisfy(each -> assertThat(each.isAnnotatedWith(NullMarked.class))
                        .as(each.getName())
                        .isTrue());
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(SOURCE.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void onlyItsOwnClassCanChangeAField() {
        fields().that()
                .areNotFinal()
                .and()
                .areDeclaredInClassesThat()
                .areTopLevelClasses()
                .should()
                .bePrivate()
                .check(SOURCE);
    }
}
