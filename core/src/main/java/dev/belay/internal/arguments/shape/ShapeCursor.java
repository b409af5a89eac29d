package dev.belay.internal.arguments.shape;

import dev.belay.internal.arguments.json.Secrets;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a path that Jackson or the validator reports, to say it in the names that the caller used.
 *
 * @param shape what is here; null once the path has left what the caller can send
 */
public record ShapeCursor(Place place, @Nullable Shape shape) {

    /** Steps into a property, by its Java name or else the caller's. */
    public ShapeCursor property(String name) {
        if (shape instanceof WrapperShape wrapper && !wrapper.isOptional()) {
            return content(wrapper);
        }
        ShapeCursor owner = unwrapped();
        List<Property> matches =
                owner.properties().filter(each -> each.javaName().equals(name)).toList();
        return owner.into(matches, name);
    }

    /** Steps into a property or a map's entry, by the name that the caller used. */
    public ShapeCursor member(String name) {
        ShapeCursor owner = unwrapped();
        if (owner.shape instanceof MapShape map) {
            return new ShapeCursor(map.placeOfSent(name, owner.place), map.value());
        }
        List<Property> matches =
                owner.properties().filter(each -> each.name().equals(name)).toList();
        return owner.into(matches, matches.isEmpty() ? Secrets.MASK : name);
    }

    /** Steps into a map, by a bound key. */
    public ShapeCursor entry(Object key) throws ReflectiveOperationException {
        ShapeCursor owner = unwrapped();
        return owner.shape instanceof MapShape map
                ? new ShapeCursor(map.placeOf(key, owner.place), map.value())
                : element(-1);
    }

    public ShapeCursor element(int index) {
        ShapeCursor owner = unwrapped();
        return new ShapeCursor(
                owner.place.element(index), owner.shape instanceof ListShape list ? list.element() : null);
    }

    /** Whether text made from the value here could give a secret away. */
    public boolean mayHoldSecret() {
        return place.secret() || shape == null || shape.reachable().stream().anyMatch(Shape::hasSecret);
    }

    /** Several subtypes may have a property of one name, and the path does not say which was meant. */
    private ShapeCursor into(List<Property> matches, String name) {
        if (matches.isEmpty()) {
            return new ShapeCursor(place.property(name, false), null);
        }
        boolean sensitive = matches.stream()
                .anyMatch(each -> each.sensitive()
                        || (matches.size() > 1 && new ShapeCursor(place, each.shape()).mayHoldSecret()));
        return new ShapeCursor(
                place.property(matches.get(0).name(), sensitive), matches.get(0).shape());
    }

    private Stream<Property> properties() {
        List<Shape> objects = shape instanceof UnionShape union ? union.parts() : Collections.singletonList(shape);
        return objects.stream()
                .flatMap(each -> each instanceof ObjectShape object ? object.properties().stream() : Stream.empty());
    }

    private ShapeCursor unwrapped() {
        return shape instanceof WrapperShape wrapper ? content(wrapper).unwrapped() : this;
    }

    private ShapeCursor content(WrapperShape wrapper) {
        return new ShapeCursor(
                place.secretIf(wrapper.hasSecret()), wrapper.content().shape());
    }
}
