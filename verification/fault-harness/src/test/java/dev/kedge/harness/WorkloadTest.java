package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The harness's own judgement must be sound. */
class WorkloadTest {

    @Test
    @EnabledIf(value = "dev.kedge.harness.Workload#hasRetail", disabledReason = "no retail data; set -Dretail.dir")
    void thePlainFoldThatJudgesGeneratedOrdersAgreesWithTheRetailAnswers() {
        Workload retail = Workload.retail();

        Audit.assertSameElements("windows", Workload.fold(retail.events()), retail.windows());
    }

    @Test
    void theComparisonAllowsRepeatsButNothingMissingOrWrong() {
        Audit.assertSameElements("letters", List.of("b", "a", "b"), List.of("a", "b"));

        assertThatThrownBy(() -> Audit.assertSameElements("letters", List.of("a"), List.of("a", "b")))
                .hasMessageContaining("Missing: [b]");
        assertThatThrownBy(() -> Audit.assertSameElements("letters", List.of("a", "c"), List.of("a")))
                .hasMessageContaining("Wrong: [c]");
    }
}
