package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Step;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The debug log of each tuple's fate, and the logging context of calls. Neither holds a key, payload or message. */
final class TupleLog {

    private static final Logger LOG = LoggerFactory.getLogger("dev.kedge.tuples");

    private static final String COMPONENT = "kedge.component";
    private static final String TASK = "kedge.task";
    private static final String ORIGIN = "kedge.origin";

    private TupleLog() {}

    static boolean isOn() {
        return LOG.isDebugEnabled();
    }

    static Step logged(Step step) {
        return call -> {
            if (isOn()) {
                call.inputs().forEach(tuple -> log("process", tuple, ""));
            }
            return step.run(call);
        };
    }

    static void acked(Delivery tuple) {
        if (isOn()) {
            log("ack", tuple, "");
        }
    }

    static void failed(Delivery tuple, Failure failure) {
        if (isOn()) {
            log(
                    "fail",
                    tuple,
                    ": " + Labels.of(failure.reason()) + ", "
                            + failure.cause().getClass().getName());
        }
    }

    private static void log(String event, Delivery tuple, String detail) {
        LOG.debug(
                "{} {} at {}[{}], attempt {}{}",
                event,
                tuple.id(),
                tuple.component(),
                tuple.targetTask(),
                tuple.attempt(),
                detail);
    }

    /** The context is on the thread only while the step is, so a stage's callbacks do not have it. */
    static Step inContext(Step step, String component, int task) {
        String taskText = String.valueOf(task);
        return call -> {
            MDC.put(COMPONENT, component);
            MDC.put(TASK, taskText);
            try {
                putOrigin(call);
                return step.run(call);
            } finally {
                MDC.remove(COMPONENT);
                MDC.remove(TASK);
                MDC.remove(ORIGIN);
            }
        };
    }

    private static void putOrigin(Call call) {
        List<Delivery> inputs = call.inputs();
        if (!inputs.isEmpty()) {
            String first = Labels.of(inputs.get(0).origins());
            MDC.put(ORIGIN, inputs.size() == 1 ? first : first + " (batch of " + inputs.size() + ")");
        }
    }
}
