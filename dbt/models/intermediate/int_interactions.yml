models:
  - name: int_interactions
    description: One row per interaction of the touched units, with its topic.
    columns:
      - name: topic
        description: '{{ doc("topic") }}'
      - name: is_draft
        description: Whether the topic's suffix was a preview planner's.

unit_tests:
  - name: topic_loses_its_planner_suffix_and_nothing_else
    model: int_interactions
    given:
      - input: ref('stg_interactions')
        rows:
          - {interaction_id: a, versioned_topic: Order_Status_16jAB000000abcD}
          - {interaction_id: b, versioned_topic: Order_Status_16jAB000000efgHAAQ}
          - {interaction_id: c, versioned_topic: Returns_PlannerPreview-5f0c1d2e-77aa}
          - {interaction_id: d, versioned_topic: Product_Recommendations}
          - {interaction_id: e, versioned_topic: null}
    expect:
      rows:
        - {interaction_id: a, topic: Order_Status, is_draft: false}
        - {interaction_id: b, topic: Order_Status, is_draft: false}
        - {interaction_id: c, topic: Returns, is_draft: true}
        - {interaction_id: d, topic: Product_Recommendations, is_draft: false}
        - {interaction_id: e, topic: null, is_draft: false}
