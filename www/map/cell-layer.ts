/**
 * A deck.gl layer with one vertex for each cell, straight from typed arrays. ScatterplotLayer draws
 * an instanced quad for each, which is many times slower where WebGL runs in software.
 */
import { Layer, project32, type UpdateParameters } from "@deck.gl/core";
import type { Buffer } from "@luma.gl/core";
import { Model } from "@luma.gl/engine";

interface Props {
  positions: Float32Array;
  colors: Uint32Array;
  /** In CSS pixels. */
  dotSize: number;
}

const dotUniforms = {
  name: "dots",
  vs: "layout(std140) uniform dotsUniforms { float size; } dots;",
  uniformTypes: { size: "f32" },
} as const;

const vs = `#version 300 es
in vec2 position;
in vec4 color;
flat out vec4 fill;
flat out int shape;
flat out float size;

void main() {
  gl_Position = project_position_to_clipspace(vec3(position, 0.0), vec3(0.0), vec3(0.0));
  size = dots.size * project.devicePixelRatio;
  gl_PointSize = size + 1.0;
  fill = color;
  shape = int(round(color.a * 255.0)) & 3;
}`;

const fs = `#version 300 es
precision highp float;
flat in vec4 fill;
flat in int shape;
flat in float size;
out vec4 fragColor;

void main() {
  vec2 p = (gl_PointCoord - 0.5) * (size + 1.0);
  float reach =
    shape == 0 ? length(p) :
    shape == 1 ? 1.12 * max(abs(p.x), abs(p.y)) :
    shape == 2 ? 0.9 * (abs(p.x) + abs(p.y)) :
    max(1.7 * abs(p.x) - p.y, 1.2 * p.y);
  fragColor = vec4(fill.rgb, fill.a * clamp(0.5 * size + 0.5 - reach, 0.0, 1.0));
}`;

export class CellLayer extends Layer<Props> {
  static override layerName = "CellLayer";
  declare state: { model: Model; buffers: Partial<Record<"position" | "color", Buffer>> };

  override initializeState(): void {
    const model = new Model(this.context.device, {
      ...this.getShaders({ vs, fs, modules: [project32, dotUniforms] }),
      id: this.props.id,
      topology: "point-list",
      bufferLayout: [
        { name: "position", format: "float32x2" },
        { name: "color", format: "unorm8x4" },
      ],
    });
    this.state = { model, buffers: {} };
  }

  override updateState({ props, oldProps }: UpdateParameters<this>): void {
    if (props.positions !== oldProps.positions) this.upload("position", props.positions);
    if (props.colors !== oldProps.colors) this.upload("color", props.colors);
    this.state.model.setVertexCount(props.colors.length);
  }

  override draw(): void {
    const { model } = this.state;
    model.shaderInputs.setProps({ dots: { size: this.props.dotSize } });
    model.draw(this.context.renderPass);
  }

  override finalizeState(): void {
    super.finalizeState(this.context);
    for (const buffer of Object.values(this.state.buffers)) buffer.destroy();
  }

  protected override _getAttributeManager(): null {
    return null;
  }

  private upload(name: "position" | "color", data: Float32Array | Uint32Array): void {
    const { model, buffers } = this.state;
    const buffer = this.context.device.createBuffer({ data });
    model.setAttributes({ [name]: buffer });
    buffers[name]?.destroy();
    buffers[name] = buffer;
  }
}
