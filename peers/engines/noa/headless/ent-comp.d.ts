/** The base class of noa's entities, which has no types of its own. */
declare module "ent-comp" {
  export default class ECS {
    removeComponent(entity: number, component: string): void;
  }
}
