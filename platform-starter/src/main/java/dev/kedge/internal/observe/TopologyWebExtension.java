package dev.kedge.internal.observe;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeTypeUtils;

/**
 * The endpoint over HTTP, with its page. The page's files are operations too, so they are under the endpoint's path,
 * port and access rules on Spring MVC and WebFlux alike.
 */
@EndpointWebExtension(endpoint = TopologyEndpoint.class)
public final class TopologyWebExtension {

    private static final Logger LOG = LoggerFactory.getLogger(TopologyEndpoint.class);

    private final TopologyEndpoint endpoint;
    private final Show showValues;
    private final Set<String> roles;

    public TopologyWebExtension(TopologyEndpoint endpoint, Show showValues, Set<String> roles) {
        this.endpoint = endpoint;
        this.showValues = showValues;
        this.roles = roles;
    }

    @ReadOperation
    public TopologyEndpoint.Body<TopologyReport> topology(SecurityContext security) {
        return endpoint.topology(showValues.isShown(security, roles));
    }

    @ReadOperation(produces = {MimeTypeUtils.APPLICATION_JSON_VALUE, MimeTypeUtils.TEXT_HTML_VALUE})
    public WebEndpointResponse<Object> part(SecurityContext security, @Selector String part, Parameters parameters) {
        boolean shown = showValues.isShown(security, roles);
        return switch (part) {
            case "lineage" -> json(endpoint.lineage(shown), WebEndpointResponse.STATUS_OK);
            case "history" -> json(endpoint.history(), WebEndpointResponse.STATUS_OK);
            case "dead-letters" -> answer(shown, requests -> requests.letters().read(parameters));
            case "state" -> answer(shown, requests -> requests.state().read(parameters));
            case "csrf" -> answer(shown, requests -> Map.of("headers", CsrfTokens.headers()));
            case "ui" ->
                new WebEndpointResponse<>(new ClassPathResource(PageFiles.PAGE), PageFiles.typeOf(PageFiles.PAGE));
            default -> new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
        };
    }

    /** A single segment gets here only if a slash follows it. */
    @ReadOperation(produces = {"text/javascript", "text/css", MimeTypeUtils.TEXT_HTML_VALUE})
    public WebEndpointResponse<Resource> file(@Selector(match = Selector.Match.ALL_REMAINING) String... path) {
        String file = PageFiles.BY_PATH.get(String.join("/", path));
        return file == null
                ? new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND)
                : new WebEndpointResponse<>(new ClassPathResource(file), PageFiles.typeOf(file));
    }

    @WriteOperation
    public WebEndpointResponse<Object> operate(
            SecurityContext security, @Selector String operation, Parameters parameters) {
        return answer(
                showValues.isShown(security, roles),
                requests -> requests.write(operation, parameters, security.getPrincipal()));
    }

    /** Says why a request is refused or has failed, which Spring Boot's error response by default does not. */
    private WebEndpointResponse<Object> answer(boolean shown, Function<Requests, Object> request) {
        try {
            return json(
                    new TopologyEndpoint.Body<>(request.apply(endpoint.requests(shown))),
                    WebEndpointResponse.STATUS_OK);
        } catch (IllegalArgumentException | IllegalStateException e) {
            return error(String.valueOf(e.getMessage()), WebEndpointResponse.STATUS_BAD_REQUEST);
        } catch (RuntimeException e) {
            LOG.warn("A request to the endpoint failed", e);
            return error(
                    shown ? e.toString() : e.getClass().getName(), WebEndpointResponse.STATUS_INTERNAL_SERVER_ERROR);
        }
    }

    private static WebEndpointResponse<Object> error(String reason, int status) {
        return json(new TopologyEndpoint.Body<>(Map.of("error", reason)), status);
    }

    private static WebEndpointResponse<Object> json(TopologyEndpoint.Body<?> body, int status) {
        return new WebEndpointResponse<>(body, status, MimeTypeUtils.APPLICATION_JSON);
    }
}
