package dev.kedge.internal.observe;

import dev.kedge.TopologyOperations;
import java.security.Principal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one caller may ask beyond the reports. Every write passes here, to be checked, previewed and logged. */
final class Requests {

    private static final Logger LOG = LoggerFactory.getLogger(TopologyEndpoint.class);

    private final TopologyObserver observer;
    private final TopologyOperations operations;
    private final boolean valuesShown;

    Requests(TopologyObserver observer, TopologyOperations operations, boolean valuesShown) {
        this.observer = observer;
        this.operations = operations;
        this.valuesShown = valuesShown;
    }

    private SpoutRequests spouts() {
        return new SpoutRequests(observer.engine, operations);
    }

    LetterRequests letters() {
        return new LetterRequests(observer.engine, operations, observer.around.repairs(), valuesShown);
    }

    StateRequests state() {
        return new StateRequests(observer.around.repairs().state(), valuesShown);
    }

    Map<String, Object> write(String operation, Parameters parameters, @Nullable Principal user) {
        Write write = switch (operation) {
            case "pause" -> spouts().pause(parameters);
            case "resume" -> spouts().resume(parameters);
            case "give-up" -> spouts().giveUp(parameters);
            case "replay" -> letters().replay(parameters);
            case "discard" -> letters().discard(parameters);
            case "clear-state" -> state().clear(parameters);
            case "reset" -> new ResetRequests(observer.around.repairs().resets()).start(parameters);
            default ->
                throw new IllegalArgumentException("There is no such operation. There are clear-state,"
                        + " reset, discard, pause, resume, give-up and replay");
        };
        boolean dryRun = parameters.flag("dryRun");
        parameters.refuseOthers();
        Map<String, Object> answer = new LinkedHashMap<>(Map.of("operation", operation));
        if (dryRun) {
            Write.Preview preview = write.preview().get();
            answer.put("preview", preview.text());
            answer.put("count", preview.count());
            answer.put("parameters", preview.parameters());
            return answer;
        }
        // First, since the process may not outlive a long write.
        LOG.info(
                "{} asks for {} {}",
                user == null ? "An operator" : Labels.ofLine(user.getName()),
                operation,
                parameters);
        try {
            answer.putAll(write.action().get());
        } catch (RuntimeException e) {
            // Its message may quote a key.
            LOG.warn(
                    "Refused or failed: {} {}, with {}",
                    operation,
                    parameters,
                    e.getClass().getName());
            throw e;
        }
        LOG.info("Done at an operator's request: {}", Labels.ofLine(new TreeMap<>(answer)));
        return answer;
    }
}
