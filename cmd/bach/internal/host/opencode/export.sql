WITH RECURSIVE family(id) AS (
  SELECT :id UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
)
SELECT json_object(
  'info', json_object('id', id, 'directory', directory, 'parentID', parent_id, 'permission', json(permission), 'revert', json(revert)),
  'messages', (SELECT json_group_array(json(one)) FROM (
    SELECT json_object(
      'info', json_set(json_remove(message.data, '$.summary.diffs'), '$.id', message.id, '$.sessionID', message.session_id),
      'parts', (SELECT json_group_array(json(one)) FROM (
        SELECT json_remove(json_set(part.data, '$.id', part.id),
          CASE WHEN json_extract(part.data, '$.tool') IN ('bash', 'task') OR json_extract(part.data, '$.tool') GLOB '*_*'
            THEN '$.state.metadata.output' ELSE '$.state.output' END,
          '$.url', '$.source.text', '$.state.attachments', '$.state.input.content', '$.state.input.oldString', '$.state.input.newString',
          '$.state.metadata.diff', '$.state.metadata.filediff', '$.state.metadata.files', '$.state.metadata.diagnostics',
          '$.state.metadata.preview', '$.state.metadata.display.text') AS one
        FROM part
        WHERE part.message_id = message.id AND json_extract(part.data, '$.type') IN ('text', 'subtask', 'file', 'tool', 'step-finish')
        ORDER BY part.id))) AS one
    FROM message WHERE message.session_id IN family ORDER BY message.time_created, message.id)))
FROM session WHERE id = :id
